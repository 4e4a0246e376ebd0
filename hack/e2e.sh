#!/usr/bin/env bash
# Runs test/e2e for `make test-e2e`: e2e.sh kind|current [GO TEST FLAGS...]
set -euo pipefail
cd "$(dirname "$0")/.."
export PATH=$PATH:$KUBEBUILDER_ASSETS
flags=("${@:2}" -use-current-cluster)

case $1 in
  current) ;;
  kind)
    kind=$(hack/tool.sh kind)
    name=toolcat-e2e-$$
    KUBECONFIG=$(mktemp)
    export KUBECONFIG
    trap '"$kind" delete cluster --name "$name"; rm -f "$KUBECONFIG"' EXIT
    "$kind" create cluster --name "$name" --wait 5m --config test/e2e/testdata/kind.yaml
    "$kind" load image-archive --name "$name" dist/toolcat.tar
    "$kind" load image-archive --name "$name" dist/toolcat-demo.tar
    flags+=(-node-address 127.0.0.1)
    ;;
  *)
    echo "CLUSTER must be kind or current, not $1" >&2
    exit 2
    ;;
esac
go test -tags e2e -count 1 -v -timeout 30m ./test/e2e/ "${flags[@]}"
