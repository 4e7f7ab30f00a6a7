# From the root of a checkout; docs/deploy.md has more.
#   docker build -f docker/Dockerfile -t tileward .
ARG BASE=docker.io/library/debian:bookworm-slim

FROM $BASE AS build
COPY . /src
RUN /src/dev deb

FROM $BASE
# The user's id is fixed, so that a volume suits every build of the image.
RUN --mount=type=bind,from=build,source=/src/build,target=/build \
    groupadd --system --gid 740 tileward \
    && useradd --system --uid 740 --gid 740 --home-dir /var/lib/tileward \
        --shell /usr/sbin/nologin tileward \
    && apt-get update \
    && apt-get install -y --no-install-recommends /build/tileward_*.deb \
    && apt-get clean \
    && rm -rf /var/lib/apt/lists/*
COPY --chmod=644 docker/tileward.json /etc/tileward/
# A large world misses the cache a lot, and huge pages make each miss cheaper.
ENV GLIBC_TUNABLES=glibc.malloc.hugetlb=1
USER 740:740
WORKDIR /var/lib/tileward
VOLUME /var/lib/tileward
EXPOSE 7400 7401 7402
HEALTHCHECK --interval=10s --timeout=5s --start-period=60s CMD ["tileward", "health"]
ENTRYPOINT ["tileward"]
CMD ["serve", "--config", "/etc/tileward/tileward.json"]
