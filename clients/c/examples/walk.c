/* Joins the server at 127.0.0.1:PORT as a guest, and walks a cell to the right. */
#include <arpa/inet.h>
#include <stdio.h>
#include <stdlib.h>
#include <tileward.h>
#include <time.h>

int main(int argc, char **argv) {
    uint16_t port = (uint16_t)strtol(argc > 1 ? argv[1] : "7400", NULL, 10);
    struct sockaddr_in to = {AF_INET, htons(port), {htonl(INADDR_LOOPBACK)}};
    int fd = socket(AF_INET, SOCK_STREAM, 0);
    if (fd < 0 || connect(fd, (struct sockaddr *)&to, sizeof to)) return perror("connect"), 1;
    tileward_client *client = tileward_create(&(tileward_config){.name = "walker"}, 0);
    tileward_entity me = {0}, start = {0};
    for (char in[4096]; me.position.x < start.position.x + 256;) {
        size_t size;
        const void *out = tileward_output(client, &size);
        ssize_t sent = send(fd, out, size, MSG_NOSIGNAL), got = recv(fd, in, sizeof in, 0);
        struct timespec time;
        clock_gettime(CLOCK_MONOTONIC, &time);
        uint64_t now = (uint64_t)time.tv_sec * 1000000 + (uint64_t)time.tv_nsec / 1000;
        if (sent < 0 || got <= 0 || !tileward_receive(client, in, (size_t)got, now)) break;
        tileward_sent(client, (size_t)sent);
        tileward_update(client, now);
        if (!tileward_get_entity(client, tileward_get_status(client, now).entity, &me)) continue;
        if (!start.id) start = me;
        tileward_steer(client, (tileward_point){127, 0}, false, now);
    }
    printf("walked %d units. %s\n", me.position.x - start.position.x, tileward_error(client));
    tileward_destroy(client);
}
