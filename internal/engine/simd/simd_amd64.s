//go:build !purego

#include "textflag.h"

// func hasLZCNT() bool
TEXT ·hasLZCNT(SB), NOSPLIT, $0-1
	MOVL   $1, AX
	LZCNTL AX, AX
	CMPL   AX, $31
	SETEQ  ret+0(FP)
	RET
