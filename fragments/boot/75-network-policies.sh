# Works if: kubernetes_installer=kubeadm
# Needed if: node_type=ucp kubernetes.cni=routed
# Needed if: node_type=master api.address kubernetes.cni=routed
# Needs: cluster join_client
# Values: kubernetes.cni kubernetes.manifests

# Kubernetes would accept a NetworkPolicy, and plain routes would ignore it.
refuse_network_policies() {
  write_file "$WORK/refusal" <<END
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: heatgen-routed-pods}
spec: {matchConstraints: {resourceRules: [{apiGroups: [networking.k8s.io], apiVersions: ["*"],
  operations: [CREATE], resources: [networkpolicies]}]},
  validations: [{expression: "false", message: "cni: routed enforces no NetworkPolicy. Use cni: none
  with Calico or Cilium; or add an enforcer, and delete this ValidatingAdmissionPolicyBinding."}]}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: heatgen-routed-pods}
spec: {policyName: heatgen-routed-pods, validationActions: [Deny]}
END
  retry kubectl apply --filename "$WORK/refusal"
  # It takes up to a second to come into force.
  if is_set kubernetes.manifests; then sleep 2; fi
}

# At first boot:
if installer_is kubeadm && founds_cluster && [[ $(value kubernetes.cni) == routed ]]; then
  step network_policies refuse_network_policies
fi
