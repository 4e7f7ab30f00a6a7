/* The floor for a server that tells each client something on every tick: it only writes.
 *
 *   baseline serve COUNT        prints its port, then "ready" once that many have connected
 *   baseline sink COUNT PORT    connects that many to it on loopback, and reads as the bots do */
#include "base/alloc.h"
#include "net/address.h"

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <stdio.h>
#include <string.h>
#include <sys/epoll.h>
#include <time.h>
#include <unistd.h>

enum {
    TICK_NS = 50 * 1000 * 1000,
    NS_PER_S = 1000 * 1000 * 1000,
    FRAME_BYTES = 16,
    MAX_TICKS = 20 * 600
};

static int checked(long result, const char *call) {
    if (result >= 0) return (int)result;
    perror(call);
    exit(EXIT_FAILURE);
}

static struct sockaddr_in loopback(uint16_t port) {
    return (struct sockaddr_in){
        .sin_family = AF_INET, .sin_port = htons(port), .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
}

static void serve(size_t count) {
    struct sockaddr_in address = loopback(0);
    int listener = checked(socket(AF_INET, SOCK_STREAM, 0), "socket");
    checked(setsockopt(listener, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int)), "setsockopt");
    checked(bind(listener, (struct sockaddr *)&address, sizeof address), "bind");
    checked(listen(listener, SOMAXCONN), "listen");
    checked(getsockname(listener, (struct sockaddr *)&address, &(socklen_t){sizeof address}),
            "getsockname");
    dprintf(STDOUT_FILENO, "%d\n", ntohs(address.sin_port));
    int *clients = tw_alloc(count, sizeof *clients);
    for (size_t i = 0; i < count; i++) clients[i] = checked(accept(listener, NULL, NULL), "accept");
    dprintf(STDOUT_FILENO, "ready\n");

    const char frame[FRAME_BYTES] = {0};
    struct timespec due;
    clock_gettime(CLOCK_MONOTONIC, &due);
    for (int tick = 0; tick < MAX_TICKS; tick++) {
        for (size_t i = 0; i < count; i++)
            checked(send(clients[i], frame, sizeof frame, 0), "send");
        due.tv_sec += (due.tv_nsec + TICK_NS) / NS_PER_S;
        due.tv_nsec = (due.tv_nsec + TICK_NS) % NS_PER_S;
        clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &due, NULL);
    }
    free(clients);
}

static void sink(size_t count, uint16_t port) {
    struct sockaddr_in address = loopback(port);
    int poller = checked(epoll_create1(0), "epoll_create1");
    for (size_t i = 0; i < count; i++) {
        int client = checked(socket(AF_INET, SOCK_STREAM, 0), "socket");
        checked(connect(client, (struct sockaddr *)&address, sizeof address), "connect");
        checked(epoll_ctl(poller, EPOLL_CTL_ADD, client,
                          &(struct epoll_event){EPOLLIN, {.fd = client}}),
                "epoll_ctl");
    }
    for (struct epoll_event ready[1024];;) {
        char bytes[4096];
        int found = epoll_wait(poller, ready, TW_COUNT(ready), 0);
        for (int i = 0; i < found; i++)
            if (read(ready[i].data.fd, bytes, sizeof bytes) <= 0) return;
        if (found < (int)TW_COUNT(ready)) usleep(1000);
    }
}

int main(int argc, char **argv) {
    tw_sockets_prepare();
    if (argc == 3 && strcmp(argv[1], "serve") == 0)
        serve(strtoul(argv[2], NULL, 10));
    else if (argc == 4 && strcmp(argv[1], "sink") == 0)
        sink(strtoul(argv[2], NULL, 10), (uint16_t)strtoul(argv[3], NULL, 10));
    else
        return 2;
    return 0;
}
