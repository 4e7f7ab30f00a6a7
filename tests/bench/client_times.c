/* What the C client library costs a game, in CPU time. Prints one JSON object.
 *
 *   client_times PORT TICKS
 *
 * It joins the server at 127.0.0.1:PORT as a guest. On each tick it draws a frame, in which it
 * reads every entity and predicts it two ticks on. The socket's own calls are not counted. */
#include "c/include/tileward.h"

#include <arpa/inet.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { JOINING_TICKS = 20, READ_BYTES = 1 << 16 };

typedef struct {
    uint64_t receive_us, frame_us, bytes, frames, entities;
} costs;

static uint64_t time_us(clockid_t clock) {
    struct timespec now;
    clock_gettime(clock, &now);
    return (uint64_t)now.tv_sec * 1000000 + (uint64_t)now.tv_nsec / 1000;
}

static void must(bool holds, const char *problem) {
    if (holds) return;
    fprintf(stderr, "client_times: %s\n", problem);
    exit(EXIT_FAILURE);
}

static uint64_t tick_of(const tileward_client *client) {
    return tileward_get_status(client, time_us(CLOCK_MONOTONIC)).tick;
}

static void exchange(tileward_client *client, int fd, costs *sum) {
    size_t size;
    const void *out = tileward_output(client, &size);
    char in[READ_BYTES];
    ssize_t sent = send(fd, out, size, MSG_NOSIGNAL), got = recv(fd, in, sizeof in, 0);
    must(sent >= 0 && got > 0, "the connection has ended");
    tileward_sent(client, (size_t)sent);
    uint64_t now_us = time_us(CLOCK_MONOTONIC), began_us = time_us(CLOCK_THREAD_CPUTIME_ID);
    bool fits =
        tileward_receive(client, in, (size_t)got, now_us) && tileward_update(client, now_us);
    sum->receive_us += time_us(CLOCK_THREAD_CPUTIME_ID) - began_us;
    sum->bytes += (uint64_t)got;
    must(fits, tileward_error(client));
}

static void draw(const tileward_client *client, costs *sum) {
    uint64_t tick = tick_of(client) + 2, began_us = time_us(CLOCK_THREAD_CPUTIME_ID);
    tileward_entity entity;
    for (size_t cursor = 0; tileward_next_entity(client, &cursor, &entity);)
        sum->entities += tileward_predict(client, entity.id, tick, &entity.position);
    sum->frame_us += time_us(CLOCK_THREAD_CPUTIME_ID) - began_us;
    sum->frames++;
}

static costs play(tileward_client *client, int fd, uint64_t ticks) {
    costs sum = {0};
    while (!tick_of(client)) exchange(client, fd, &sum);
    for (uint64_t end = tick_of(client) + ticks; tick_of(client) < end;) {
        exchange(client, fd, &sum);
        draw(client, &sum);
    }
    return sum;
}

int main(int argc, char **argv) {
    must(argc == 3, "usage: client_times PORT TICKS");
    uint16_t port = (uint16_t)strtoul(argv[1], NULL, 10);
    uint64_t ticks = strtoul(argv[2], NULL, 10);
    struct sockaddr_in to = {AF_INET, htons(port), {htonl(INADDR_LOOPBACK)}};
    int fd = socket(AF_INET, SOCK_STREAM, 0);
    must(fd >= 0 && connect(fd, (struct sockaddr *)&to, sizeof to) == 0, "cannot connect");
    tileward_client *client = tileward_create(&(tileward_config){0}, time_us(CLOCK_MONOTONIC));
    costs joining = play(client, fd, JOINING_TICKS), steady = play(client, fd, ticks);
    printf("{\"entities\": %.0f, \"join_ms\": %.3f, \"tick_ms\": %.3f, \"tick_bytes\": %.0f, "
           "\"frame_ms\": %.3f}\n",
           (double)steady.entities / (double)steady.frames, (double)joining.receive_us / 1e3,
           (double)steady.receive_us / 1e3 / (double)ticks, (double)steady.bytes / (double)ticks,
           (double)steady.frame_us / 1e3 / (double)steady.frames);
    tileward_destroy(client);
    return EXIT_SUCCESS;
}
