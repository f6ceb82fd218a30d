/* fetch HOST: prints the host's page. It is built with musl, whose resolver checks where each reply comes from. */
#include <err.h>
#include <netdb.h>
#include <stdio.h>
#include <sys/socket.h>
#include <unistd.h>

static int connect_to(const char *host)
{
    const struct addrinfo hints = { .ai_socktype = SOCK_STREAM };
    struct addrinfo *found;
    int r = getaddrinfo(host, "80", &hints, &found);

    if (r != 0)
        errx(1, "%s", gai_strerror(r));
    for (const struct addrinfo *each = found; each; each = each->ai_next) {
        int fd = socket(each->ai_family, SOCK_STREAM, 0);

        if (connect(fd, each->ai_addr, each->ai_addrlen) == 0) {
            freeaddrinfo(found);
            return fd;
        }
        close(fd);
    }
    err(1, "connect");
}

int main(int argc, char **argv)
{
    char page[4096];
    ssize_t length;
    int fd;

    if (argc != 2)
        errx(2, "usage: fetch HOST");
    fd = connect_to(argv[1]);
    dprintf(fd, "GET / HTTP/1.0\r\n\r\n");
    while ((length = read(fd, page, sizeof page)) > 0)
        printf("%.*s", (int)length, page);
    return 0;
}
