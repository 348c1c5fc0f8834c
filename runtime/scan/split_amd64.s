//go:build gc && !purego

#include "textflag.h"

// Only SSE2 is used, which every amd64 processor has.

DATA lineFeeds<>+0(SB)/8, $0x0a0a0a0a0a0a0a0a
DATA lineFeeds<>+8(SB)/8, $0x0a0a0a0a0a0a0a0a
GLOBL lineFeeds<>(SB), RODATA|NOPTR, $16

DATA quotes<>+0(SB)/8, $0x2222222222222222
DATA quotes<>+8(SB)/8, $0x2222222222222222
GLOBL quotes<>(SB), RODATA|NOPTR, $16

// EACH sets X4 to X7 to an operation on a constant and each of X0 to X3.
#define EACH(operation, constant) \
	MOVO      constant, X4 \
	MOVO      constant, X5 \
	MOVO      constant, X6 \
	MOVO      constant, X7 \
	operation X0, X4 \
	operation X1, X5 \
	operation X2, X6 \
	operation X3, X7

// GATHER packs the high bits of X4 to X7 into a mask, with a bit for each of 64 bytes.
#define GATHER(mask) \
	PMOVMSKB X4, mask \
	PMOVMSKB X5, AX \
	SHLQ     $16, AX \
	ORQ      AX, mask \
	PMOVMSKB X6, AX \
	SHLQ     $32, AX \
	ORQ      AX, mask \
	PMOVMSKB X7, AX \
	SHLQ     $48, AX \
	ORQ      AX, mask

#define offset     DI
#define count      CX
#define delimiters BX
#define breaks     DX
#define low        R8
#define dress      R9
#define afterEnd   R10 // 1 if these 64 bytes start a cell
#define afterLow   R11 // 1 if they follow a low byte
#define notes      R12

// func splitLine(b []byte, delimiter byte, starts []int) (end, cells int, dressed bool)
TEXT ·splitLine(SB), NOSPLIT, $0-73
	MOVQ    b_base+0(FP), SI
	MOVQ    starts_base+32(FP), notes
	MOVBLZX delimiter+24(FP), AX
	IMULL   $0x01010101, AX
	MOVL    AX, X8
	PSHUFL  $0, X8, X8
	MOVOU   lineFeeds<>(SB), X9
	MOVOU   quotes<>(SB), X10
	XORL    offset, offset
	XORL    dress, dress
	XORL    afterLow, afterLow
	MOVL    $1, afterEnd
	MOVL    $1, count

next64:
	LEAQ  64(offset), AX
	CMPQ  AX, b_len+8(FP)
	JGT   unfound
	MOVOU (SI)(offset*1), X0
	MOVOU 16(SI)(offset*1), X1
	MOVOU 32(SI)(offset*1), X2
	MOVOU 48(SI)(offset*1), X3
	EACH(PCMPEQB, X8)
	GATHER(delimiters)
	EACH(PCMPEQB, X9)
	GATHER(breaks)

	// A byte is low if it is the lesser of itself and a quote.
	EACH(PMINUB, X10)
	PCMPEQB X0, X4
	PCMPEQB X1, X5
	PCMPEQB X2, X6
	PCMPEQB X3, X7
	GATHER(low)

	// Keep what lies before the first break, and count no delimiter as low.
	LEAQ -1(breaks), AX
	MOVQ breaks, R13
	NOTQ R13
	ANDQ R13, AX
	ANDQ AX, delimiters
	ORQ  delimiters, low
	XORQ delimiters, low
	ANDQ AX, low

	// Look for a low byte after the end of a cell, and for a delimiter after a low byte.
	LEAQ (afterEnd)(delimiters*2), AX
	ANDQ low, AX
	ORQ  AX, dress
	LEAQ (afterLow)(low*2), AX
	ANDQ delimiters, AX
	ORQ  AX, dress
	MOVQ delimiters, afterEnd
	SHRQ $63, afterEnd
	MOVQ low, afterLow
	SHRQ $63, afterLow

	TESTQ delimiters, delimiters
	JEQ   noted

note:
	CMPQ count, starts_len+40(FP)
	JGE  noted
	BSFQ delimiters, AX
	LEAQ 1(offset)(AX*1), AX
	MOVQ AX, (notes)(count*8)
	INCQ count
	LEAQ -1(delimiters), AX
	ANDQ AX, delimiters
	JNE  note

noted:
	BSFQ breaks, AX
	JNE  found
	ADDQ $64, offset
	JMP  next64

found:
	ADDQ  offset, AX
	MOVQ  AX, end+56(FP)
	MOVQ  count, cells+64(FP)
	TESTQ dress, dress
	SETNE dressed+72(FP)
	RET

unfound:
	MOVQ $-1, end+56(FP)
	MOVQ $0, cells+64(FP)
	MOVB $0, dressed+72(FP)
	RET
