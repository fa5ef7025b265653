#!/bin/bash
# Usage: with-kubernetes shop-on-a-cluster.sh SHOP.rsl
# Applies the shop to Node objects for its machines, and prints whether the cluster and rslc agree.
set -euo pipefail
shop=$1

# The machines, as the example declares them, each with room for a pod of the cluster's own.
cores=(2 2 4 4 8) gibibytes=(4 8 8 16 32) rents=(0.041 0.096 0.17 0.192 0.36)
for i in {1..30}; do
    type=$((i % 5))
    cat <<END
---
apiVersion: v1
kind: Node
metadata:
  name: m-$i
  labels: {kubernetes.io/hostname: m-$i, topology.kubernetes.io/zone: zone-$((i % 3)), node.kubernetes.io/instance-type: t$type}
status:
  capacity: {cpu: "${cores[type]}.1", memory: ${gibibytes[type]}Gi, pods: 110}
END
done | kubectl create -f - >/dev/null

# await COUNT: until so many pods are bound.
await() {
    for _ in {1..600}; do
        [ "$(kubectl get pods -A --field-selector spec.nodeName!= -o name | wc -l)" -lt "$1" ] || return 0
        sleep 0.2
    done
    kubectl get events >&2 && return 1
}
kubectl create deployment agent -n kube-system --image agent:1 --replicas 0 >/dev/null
kubectl patch deployment agent -n kube-system -p '{"spec": {"replicas": 1, "template": {"spec": {"nodeName": "m-5",
    "containers": [{"name": "agent", "resources": {"requests": {"cpu": "100m"}}}]}}}}' >/dev/null

rslc plan "$shop" -o plan.json
rslc emit "$shop" --plan plan.json --to kubernetes -o shop.yaml
kubectl apply --validate=strict --warnings-as-errors -f shop.yaml | cut -d/ -f1 | sort | uniq -c | xargs
await 18
kubectl get pods -o go-template='{{range .items}}{{index .metadata.annotations "rslc/place"}} {{.spec.nodeName}}{{"\n"}}{{end}}' |
    sort >bound
rslc plan "$shop" | sed -nE 's/^  (\S+) .* on m\[([0-9]+)\]$/\1 m-\2/p' | sort | diff - bound
echo "$(wc -l <bound) pods are where they were planned"
selector=$(kubectl get service shop-frontend -o wide --no-headers | awk '{ print $NF }')
echo "$(kubectl get pods -l "$selector" -o name | wc -l) are behind the frontend's Service"

echo "template KubernetesNode { rent = [t0 = ${rents[0]}; t1 = ${rents[1]}; t2 = ${rents[2]}; t3 = ${rents[3]};
    t4 = ${rents[4]}][InstanceType] * 1 USD/h; }" >prices.rsl
for format in json yaml; do
    kubectl get nodes,pods -A -o $format >cluster.$format
    rslc plan "$shop" prices.rsl cluster.$format --set fleet=0 | sed -n '1p;$p'
done
rslc plan "$shop" prices.rsl --pool kubernetes --set fleet=0 | tail -n 1
rslc plan "$shop" --from cluster.json | tail -n 1
kubectl get nodes,pods,deployments -A -o yaml >everything.yaml
rslc plan everything.yaml prices.rsl | tail -n 1
# Only the other pod takes room, and both of these nodes have some of the shop's.
echo 'request shop;' >target.rsl
rslc convert cluster.yaml target.rsl --to rsl | grep -A1 -E "^node 'm-(5|10)'" | grep Cpus | LC_ALL=C sort -r | xargs
