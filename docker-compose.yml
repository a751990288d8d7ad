# A lab server. docs/server.md says how to start it, and what goes in .env.

x-wingtrace: &wingtrace
  build: .
  init: true
  restart: unless-stopped
  volumes:
    - data:/data
  environment:
    WINGTRACE_PUBLIC_URL: ${WINGTRACE_PUBLIC_URL:?set it in .env to the address that people will open}
    WINGTRACE_DATABASE_URL: postgresql://wingtrace@postgis:5432/wingtrace
    PGPASSWORD: ${POSTGRES_PASSWORD:?set it in .env}
    WINGTRACE_BROKER_URL: redis://:${REDIS_PASSWORD:?set it in .env}@redis:6379/0
    WINGTRACE_TOKEN: ${WINGTRACE_TOKEN:-}
    WINGTRACE_QUOTA_GB: ${WINGTRACE_QUOTA_GB:-}
    WINGTRACE_JOB_MEMORY_GB: ${WINGTRACE_JOB_MEMORY_GB:-}
    WINGTRACE_JOBS_PER_PROCESS: ${WINGTRACE_JOBS_PER_PROCESS:-}
    WINGTRACE_LOG_LEVEL: ${WINGTRACE_LOG_LEVEL:-}
    WINGTRACE_SILENCE_S: ${WINGTRACE_SILENCE_S:-}
    # The host's proxy reaches the container from Docker's own networks.
    FORWARDED_ALLOW_IPS: ${FORWARDED_ALLOW_IPS:-127.0.0.1,172.16.0.0/12,192.168.0.0/16}
  logging:
    driver: local

services:
  app:
    <<: *wingtrace
    # It applies the migrations before it answers.
    command: [wingtrace, serve, --host, 0.0.0.0, --port, "8000", --no-worker]
    ports:
      - 127.0.0.1:${WINGTRACE_PORT:-8000}:8000
    depends_on:
      postgis: { condition: service_healthy }
      redis: { condition: service_healthy }
    healthcheck:
      test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:8000/api/health', timeout=5)"]
      interval: 10s
      timeout: 10s
      start_period: 5m

  worker:
    <<: *wingtrace
    command: [wingtrace, worker, --slots, "${WINGTRACE_SLOTS:-2}"]
    depends_on:
      app: { condition: service_healthy }
    healthcheck:
      test: [CMD, wingtrace, worker, --check]
      interval: 60s
      timeout: 30s
      start_period: 1m

  postgis:
    image: postgis/postgis:15-3.5
    restart: unless-stopped
    environment:
      POSTGRES_USER: wingtrace
      POSTGRES_DB: wingtrace
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in .env}
      POSTGRES_INITDB_ARGS: --data-checksums
    command: [postgres, -c, max_connections=300]
    volumes:
      - database:/var/lib/postgresql/data
    healthcheck:
      # Over TCP, which stays shut until the image has made the database.
      test: [CMD, pg_isready, -h, 127.0.0.1, -p, "5432", -U, wingtrace]
      interval: 5s
      start_period: 2m

  redis:
    image: redis:7
    restart: unless-stopped
    # It only wakes the workers, so it keeps nothing.
    command: [redis-server, --port, "6379", --save, "", --requirepass, "${REDIS_PASSWORD:?set it in .env}"]
    environment:
      REDISCLI_AUTH: ${REDIS_PASSWORD:?set it in .env}
    healthcheck:
      test: [CMD-SHELL, redis-cli -p 6379 ping | grep -q PONG]
      interval: 5s

volumes:
  data:
  database:
