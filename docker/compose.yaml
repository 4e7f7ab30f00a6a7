# The castle, its bots and Prometheus, published on loopback. docs/deploy.md has more.
#   export TILEWARD_SECRET=$(openssl rand -hex 32)
#   docker compose -f docker/compose.yaml up --build
name: tileward

x-confined: &confined
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  restart: unless-stopped

x-tileward: &tileward
  <<: *confined
  build:
    context: ..
    dockerfile: docker/Dockerfile
  environment:
    TILEWARD_SECRET: ${TILEWARD_SECRET:?make one with `openssl rand -hex 32`}

services:
  server:
    <<: *tileward
    ports:
      - 127.0.0.1:7400:7400
      - 127.0.0.1:7401:7401
    volumes:
      - world:/var/lib/tileward
    tmpfs:
      - /tmp # For the control socket.
    ulimits:
      nofile: 65536
    stop_grace_period: 2m

  bots:
    <<: *tileward
    # They share an address, so more would need limits.connections_per_address raised.
    command: bots --connect server:7400 --count 50 --play siege --seconds 86400 --json
    init: true
    healthcheck:
      disable: true
    depends_on:
      server:
        condition: service_healthy

  prometheus:
    <<: *confined
    image: docker.io/prom/prometheus:v2.53.0
    ports:
      - 127.0.0.1:9090:9090
    volumes:
      - ./prometheus.yml:/etc/prometheus/prometheus.yml:ro
      - ../deploy/prometheus/alerts.yml:/etc/prometheus/alerts.yml:ro
      - metrics:/prometheus

volumes:
  world:
  metrics:
