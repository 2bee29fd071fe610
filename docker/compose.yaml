# The service and Neo4j, and with `--profile gpu` a Ray worker on this machine's GPUs. See docs/docker.md.
name: kgbuilder

x-node: &node
  init: true
  restart: unless-stopped
  shm_size: 1gb # Ray's object store
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

x-ray: &ray
  RAY_AUTH_MODE: token
  RAY_AUTH_TOKEN: ${RAY_AUTH_TOKEN:?run docker/make-secrets first}

services:
  kgbuilder:
    <<: *node
    build:
      context: ..
      dockerfile: docker/Dockerfile
    command: [serve-with-ray, --host, 0.0.0.0, --neo4j, "bolt://neo4j:7687"]
    environment:
      <<: *ray
      KGBUILDER_TOKEN: ${KGBUILDER_TOKEN:?run docker/make-secrets first}
      KGBUILDER_ALLOW_HOST: ${KGBUILDER_ALLOW_HOST:-}
      NEO4J_PASSWORD: ${NEO4J_PASSWORD:?run docker/make-secrets first}
    ports: ["${KGBUILDER_PUBLISH:-127.0.0.1:8000}:8000"]
    volumes: ["graph:/data", "models:/cache"]
    depends_on:
      neo4j: { condition: service_healthy }

  neo4j:
    image: neo4j:5.26-community
    restart: unless-stopped
    stop_grace_period: 1m
    environment:
      NEO4J_AUTH: neo4j/${NEO4J_PASSWORD:?run docker/make-secrets first}
      NEO4J_dbms_usage__report_enabled: "false"
      NEO4J_client_allow__telemetry: "false"
    ports: ["127.0.0.1:7474:7474", "127.0.0.1:7687:7687"]
    volumes: ["neo4j:/data"]
    healthcheck:
      test: [CMD, wget, --quiet, --no-proxy, --output-document=/dev/null, "http://127.0.0.1:7474"]
      interval: 10s
      start_period: 2m

  ray-worker:
    <<: *node
    profiles: [gpu]
    build:
      context: ..
      dockerfile: docker/Dockerfile
      args: { DEVICE: cuda }
    command: [ray-node, --address, "kgbuilder:6379", --block]
    environment: *ray
    volumes: ["models:/cache"]
    deploy:
      resources:
        reservations:
          devices: [{ driver: nvidia, count: all, capabilities: [gpu] }]
    healthcheck:
      test: [CMD, ray, health-check, --address, "kgbuilder:6379"]
      interval: 1m
      start_period: 1m
    depends_on:
      kgbuilder: { condition: service_healthy }

volumes:
  graph:
  models:
  neo4j:
