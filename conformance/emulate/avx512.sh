#!/bin/bash
# Runs a static linux/amd64 program on an emulated Ice Lake CPU, which has AVX-512:
#
#	CGO_ENABLED=0 go test -exec "$PWD/conformance/emulate/avx512.sh" ./package
#
# It boots Linux in Bochs with the program and any testdata folder, and no network. It
# needs Debian's bochs, bochsbios, bochs-term, vgabios, isolinux, syslinux-common,
# genisoimage, cpio and busybox-static, and a Linux image in /boot or in TOKGEN_VMLINUZ.
set -euo pipefail

images=(/boot/vmlinuz-*)
kernel=${TOKGEN_VMLINUZ:-${images[0]}}
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
mkdir "$work/root" "$work/iso"

cp "$1" "$work/root/program"
shift
[[ ! -d testdata ]] || cp -RL testdata "$work/root/"
cp /bin/busybox "$work/root/"
cat >"$work/root/init" <<END
#!/busybox sh
/busybox mkdir -p /proc /tmp
/busybox mount -t proc proc /proc
/busybox stty -onlcr
# Go's collector crashes in Bochs when it uses AVX-512. It needs DQ for that; kernels do not.
export GODEBUG=cpu.avx512dq=off
echo "guest: start"
/busybox grep -q avx512_vbmi2 /proc/cpuinfo && /program ${*@Q}
echo "guest: status \$?"
/busybox sleep 1
/busybox poweroff -f
END
chmod +x "$work/root/init"

cd "$work"
(cd root && find . | cpio --quiet -o -H newc) >iso/initrd
cp "$kernel" iso/linux
cp /usr/lib/ISOLINUX/isolinux.bin /usr/lib/syslinux/modules/bios/ldlinux.c32 iso/
# Bochs describes its compact XSAVE area wrongly, and Linux would turn AVX off.
echo "default linux initrd=initrd console=ttyS0,115200 quiet mitigations=off cryptomgr.notests" \
	"clearcpuid=xsaves,xsavec,pku,fsrm" >iso/isolinux.cfg
genisoimage -quiet -o boot.iso -b isolinux.bin -no-emul-boot -boot-load-size 4 -boot-info-table iso

cat >bochsrc <<END
cpu: model=corei7_icelake_u, ips=200000000, reset_on_triple_fault=0
memory: guest=512, host=512
ata0-master: type=cdrom, path=boot.iso, status=inserted
boot: cdrom
com1: enabled=1, mode=file, dev=serial
display_library: term
speaker: enabled=0
sound: driver=dummy
log: bochs.log
panic: action=fatal
END
# Debian's build starts in its debugger, and reports the power-off as a failure.
echo continue >commands
TERM=vt100 timeout --foreground --signal=KILL 1800 bochs -q -f bochsrc -rc commands </dev/null >screen 2>&1 || true

if ! grep -q '^guest: status' serial; then
	echo "$0: the guest did not finish" >&2
	tail -n 30 serial bochs.log >&2
	exit 1
fi
sed '0,/^guest: start/d; /^guest: status/,$d' serial
exit "$(sed -n 's/^guest: status //p' serial)"
