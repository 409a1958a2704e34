# A project as a user of commit c08b3d0 has it. tests/test_upgrade.py starts from heat-templates/,
# so only that commit's heatgen may render here: heatgen render --profile small
roles:
  ucp: {root_volume_size: 0}
  workers: {volumes: 0}
parameters:
  motd: {description: Greeting at login., default: Welcome}
