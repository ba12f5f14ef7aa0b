#!/usr/bin/env bash
# Fails if a public package has changed incompatibly: apidiff.sh APIDIFF RELEASED_CHECKOUT
set -euo pipefail
apidiff=$1 released=$2 status=0
# Impl is an interface so that it can hold a package of any format.
allowed='^- Tokenizer\.Impl: changed from '
for package in $(go list -C "$released" ./gen ./gen/gentest ./runtime/tok ./runtime/tokcmd ./generated/...); do
	(cd "$released" && "$apidiff" -w api "$package")
	changes=$("$apidiff" -incompatible "$released/api" "$package")
	if [[ -n $changes ]] && grep -v "$allowed" <<<"$changes"; then
		echo "$package has changed incompatibly" >&2
		status=1
	fi
done
exit $status
