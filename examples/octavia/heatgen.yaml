# A cluster on a network that exists, with a load balancer in front of its API.
base: kubernetes
defaults: {admins: [203.0.113.0/24]}
api: {endpoint: octavia}
key_pair: ops
networks:
  control:
    cidr: 10.50.0.0/24
    existing: {network: corp, subnet: corp-v4}
