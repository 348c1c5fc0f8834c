//go:build gc && !purego

#include "textflag.h"

// Only SSE2 is used, which every amd64 processor has.

#define EACH_BYTE(name, value) \
	DATA  name+0(SB)/8, $(value*0x0101010101010101) \
	DATA  name+8(SB)/8, $(value*0x0101010101010101) \
	GLOBL name(SB), RODATA|NOPTR, $16

EACH_BYTE(twos<>, 0x02)
EACH_BYTE(spaces<>, 0x20)
EACH_BYTE(backslashes<>, 0x5c)

#define CONSTANTS \
	MOVOU twos<>(SB), X8 \
	MOVOU spaces<>(SB), X9 \
	MOVOU backslashes<>(SB), X10

// UNPLAIN marks the quotes, backslashes and control characters of a register, which it spoils.
// Flipping bit 1 puts the quote just above the control characters.
#define UNPLAIN(bytes, mask) \
	MOVO     bytes, X2 \
	PXOR     X8, X2 \
	MOVO     X2, X3 \
	PMINUB   X9, X3 \
	PCMPEQB  X3, X2 \
	PCMPEQB  X10, bytes \
	POR      X2, bytes \
	PMOVMSKB bytes, mask

// BLOCK sets AX to a mask for the 32 bytes of X0 and X1, and the zero flag if all are plain.
#define BLOCK \
	UNPLAIN(X0, AX) \
	UNPLAIN(X1, DX) \
	SHLL $16, DX \
	ORL  DX, AX

// func plainRun(b []byte, i int) int
TEXT ·plainRun(SB), NOSPLIT, $0-40
	MOVQ b_base+0(FP), SI
	MOVQ b_len+8(FP), R8
	MOVQ i+24(FP), BX
	SUBQ $32, R8
	CONSTANTS

next:
	CMPQ  BX, R8
	JGT   done
	MOVOU (SI)(BX*1), X0
	MOVOU 16(SI)(BX*1), X1
	BLOCK
	JNE   found
	ADDQ  $32, BX
	JMP   next

found:
	BSFL AX, AX
	ADDQ AX, BX

done:
	MOVQ BX, ret+32(FP)
	RET

// func unescapeRun(dst, src []byte) (written, read int)
TEXT ·unescapeRun(SB), NOSPLIT, $0-64
	MOVQ dst_base+0(FP), DI
	MOVQ dst_len+8(FP), R9
	MOVQ src_base+24(FP), SI
	MOVQ src_len+32(FP), R8
	LEAQ ·meanings(SB), R10
	SUBQ $32, R8
	SUBQ $32, R9
	XORL BX, BX // read
	XORL CX, CX // written
	CONSTANTS

next:
	CMPQ  BX, R8
	JGE   done
	CMPQ  CX, R9
	JGT   done
	MOVOU (SI)(BX*1), X0
	MOVOU 16(SI)(BX*1), X1
	MOVOU X0, (DI)(CX*1)
	MOVOU X1, 16(DI)(CX*1)
	BLOCK
	JNE   found
	ADDQ  $32, BX
	ADDQ  $32, CX
	JMP   next

found:
	BSFL    AX, AX
	ADDQ    AX, BX
	ADDQ    AX, CX
	CMPB    (SI)(BX*1), $0x5c
	JNE     done
	MOVBLZX 1(SI)(BX*1), AX
	MOVBLZX (R10)(AX*1), AX
	TESTL   AX, AX
	JEQ     done
	MOVB    AX, (DI)(CX*1)
	ADDQ    $2, BX
	INCQ    CX
	JMP     next

done:
	MOVQ CX, written+48(FP)
	MOVQ BX, read+56(FP)
	RET
