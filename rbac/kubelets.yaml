# What `--probe connect` needs to ask kubelets. No other role here includes it.
#
# DANGER: "get" on nodes/proxy is not read-only. Its holder can run any command in any container of any node, past
# admission control and with no record of the command in the audit log. That is as much as a cluster administrator can do.
# kubectl doctor only reads statistics and health ports with it, but the holder can use other tools too.
#
# Without it, a full volume, throttling and climbing memory are seen only through Prometheus, and a hung runtime or
# kube-proxy not at all.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: kubectl-doctor-kubelets
rules:
  - apiGroups: ['']
    resources: [nodes/proxy]
    verbs: [get]
