/* The inside of the process that dns_reader.h describes. */
#pragma once

/* Afterwards any system call kills the process, except to read and write its standard input, and to exit. */
int dns_reader_confine(void);

/*
 * Interprets each packet from standard input and writes the result back there, until EOF or the socket's time-out. If
 * it cannot confine itself, it reads none.
 */
_Noreturn void dns_reader_main(void);
