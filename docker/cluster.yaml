# PostgreSQL and three nodes, published on loopback. docs/cluster.md has more.
#   export TILEWARD_SECRET=$(openssl rand -hex 32) POSTGRES_PASSWORD=$(openssl rand -hex 16)
#   docker compose -f docker/cluster.yaml up --build
name: tileward-cluster

x-node: &node
  build:
    context: ..
    dockerfile: docker/Dockerfile
  entrypoint:
    - tileward
    - serve
    - /usr/share/tileward/maps/castle/castle.tmx
    - /usr/share/tileward/maps/meadow/meadow.tmx
    - --config
    - /etc/tileward/tileward.json
    - --data
    - postgresql://tileward@postgres/tileward
  environment:
    TILEWARD_SECRET: ${TILEWARD_SECRET:?make one with `openssl rand -hex 32`}
    PGPASSWORD: &password ${POSTGRES_PASSWORD:?make one with `openssl rand -hex 16`}
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  restart: unless-stopped
  tmpfs:
    - /tmp # For the control socket.
  ulimits:
    nofile: 65536
  stop_grace_period: 2m
  depends_on:
    postgres:
      condition: service_healthy

services:
  postgres:
    image: docker.io/library/postgres:15
    environment:
      POSTGRES_USER: tileward
      POSTGRES_PASSWORD: *password
    volumes:
      - world:/var/lib/postgresql/data
    restart: unless-stopped
    healthcheck:
      # Over TCP, since the server that sets a new volume up listens only on its Unix socket.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, tileward]
      interval: 2s
      start_period: 1m

  # Clients are sent from node to node, so each gives the address at which they reach it.
  a:
    <<: *node
    command: >-
      --set cluster.node=a --set cluster.address=127.0.0.1:7410
      --set cluster.websocket=ws://127.0.0.1:7411
    ports: [127.0.0.1:7410:7400, 127.0.0.1:7411:7401]

  b:
    <<: *node
    command: >-
      --set cluster.node=b --set cluster.address=127.0.0.1:7420
      --set cluster.websocket=ws://127.0.0.1:7421
    ports: [127.0.0.1:7420:7400, 127.0.0.1:7421:7401]

  c:
    <<: *node
    command: >-
      --set cluster.node=c --set cluster.address=127.0.0.1:7430
      --set cluster.websocket=ws://127.0.0.1:7431
    ports: [127.0.0.1:7430:7400, 127.0.0.1:7431:7401]

volumes:
  world:
