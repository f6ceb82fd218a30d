/* Tokens that nobody can guess. */
#pragma once

/* 128 bits in hexadecimal, and a terminator. */
#define RANDOM_TOKEN_SIZE 33

int random_token(char token[RANDOM_TOKEN_SIZE]);
