#!/usr/bin/env bash
# Fails if a public package has changed incompatibly: apidiff.sh APIDIFF RELEASED_CHECKOUT
set -euo pipefail
apidiff=$1 released=$2 status=0
# Impl is an interface so that it can hold a package of any format. Span is an alias of an internal
# type, whose move shows in each signature that has it, with the same text before and after.
allowed='^- Tokenizer\.Impl: changed from \|^- Span: changed from .*/stage\.Span to .*/stage\.Span$\|: changed from \(.*Span.*\) to \1$'
for package in $(go list -C "$released" ./gen ./gen/gentest ./runtime/tok ./runtime/tokcmd ./generated/...); do
	(cd "$released" && "$apidiff" -w api "$package")
	changes=$("$apidiff" -incompatible "$released/api" "$package")
	if [[ -n $changes ]] && grep -v "$allowed" <<<"$changes"; then
		echo "$package has changed incompatibly" >&2
		status=1
	fi
done
exit $status
