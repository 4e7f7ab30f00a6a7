# From the root of a checkout:
#   docker build -f docker/Dockerfile -t tileward .
#   docker run -p 127.0.0.1:7400:7400 tileward serve /usr/local/share/tileward/maps/meadow/meadow.tmx \
#       --listen 0.0.0.0:7400 --set auth.guests=true
ARG BASE=debian:bookworm-slim

FROM $BASE AS build
COPY . /src
RUN /src/dev build && cmake --install /src/build --strip --prefix /out

FROM $BASE
RUN apt-get update \
    && apt-get install -y --no-install-recommends libisal2 libjansson4 libpcre2-8-0 libpng16-16 \
        libprotobuf-c1 liburing2 libutf8proc2 libuv1 libxml2 libxxhash0 libzstd1 zlib1g \
    && rm -rf /var/lib/apt/lists/*
COPY --from=build /out /usr/local
USER nobody
EXPOSE 7400
ENTRYPOINT ["tileward"]
