/* Builds DNS messages byte by byte, with none of the code under test. */
#pragma once

#include <arpa/nameser.h>

#include "base/buf.h"

#define SAMPLE_NAME "www.example.org"
#define WIRE_NAME "\3www\7example\3org\0"
#define TO_QUESTION "\xC0\x0C"

/* A header with the id 0x1234. `flags` is two bytes, and each count is one. */
#define HEAD(flags, questions, answers) "\x12\x34" flags "\0" questions "\0" answers "\0\0\0\0"
#define ASKING "\x01\x00"
#define ANSWERING "\x81\x80"
#define TRUNCATED "\x83\x80"

/* A type, with the class IN. */
#define IN_A "\0\1\0\1"
#define IN_CNAME "\0\5\0\1"
#define IN_TXT "\0\x10\0\1"
#define IN_AAAA "\0\x1C\0\1"

#define MINUTE "\0\0\0\x3C"

/* What follows the owner in a record for 192.0.2.`last`, and for 2001:db8::`last`. */
#define IS_V4(last) IN_A MINUTE "\0\4\xC0\0\2" last
#define IS_V6(last) IN_AAAA MINUTE "\0\x10\x20\1\x0D\xB8\0\0\0\0\0\0\0\0\0\0\0" last

/* A reply to the question for SAMPLE_NAME's IPv4 addresses, up to its first record, which starts at 0x21. */
#define REPLY_A(flags, answers) HEAD(flags, "\1", answers) WIRE_NAME IN_A

struct sample {
    const char *bytes;
    size_t length;
};

#define SAMPLE(literal)                \
    {                                  \
        (literal), sizeof(literal) - 1 \
    }
#define add_literal(buf, literal) buf_add((buf), (literal), sizeof(literal) - 1)
