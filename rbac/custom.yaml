# Custom resources. RBAC cannot grant "all custom resources" without granting Secrets too, so add the API groups of
# your own operators to this list. A kind that may not be listed is named under "skipped", and nothing else changes.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: kubectl-doctor-custom-resources
rules:
  - apiGroups:
      - cert-manager.io
      - acme.cert-manager.io
      - argoproj.io
      - source.toolkit.fluxcd.io
      - kustomize.toolkit.fluxcd.io
      - helm.toolkit.fluxcd.io
      - external-secrets.io
      - bitnami.com
      - keda.sh
      - karpenter.sh
      - karpenter.k8s.aws
      - karpenter.azure.com
      - gateway.networking.k8s.io
    resources: ['*']
    verbs: [get, list, watch]
