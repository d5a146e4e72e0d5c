# Set GRADER_SECRET_KEY, POSTGRES_PASSWORD and POSTGRES_VERSION in .env first: see docs/deployment.md.
x-grader: &grader
  build: .
  init: true
  restart: unless-stopped
  environment:
    GRADER_SECRET_KEY: ${GRADER_SECRET_KEY:?set it in .env}
    GRADER_URL: ${GRADER_URL:-}
    GRADER_TIME_ZONE: ${GRADER_TIME_ZONE:-UTC}
    DATABASE_URL: postgres://grader@postgres/grader
    PGPASSWORD: ${POSTGRES_PASSWORD:?set it in .env}
    REDIS_URL: redis://redis:6379/0
  depends_on:
    migrate: { condition: service_completed_successfully }
    redis: { condition: service_healthy }

services:
  migrate:
    <<: *grader
    command: [grader, migrate]
    restart: "no"
    depends_on:
      postgres: { condition: service_healthy }

  web:
    <<: *grader
    command: [grader, serve, --host, 0.0.0.0, --port, "8000", --no-worker]
    ports: ["127.0.0.1:8000:8000"]
    healthcheck:
      test: [CMD, python, -c, "import urllib.request; urllib.request.urlopen('http://127.0.0.1:8000/health')"]
      interval: 15s
      start_period: 30s

  worker:
    <<: *grader
    command: [grader, worker]
    # Only a cache of downloaded models: workers on other machines keep their own.
    volumes: [models:/data]
    healthcheck:
      test: [CMD, grader, worker, --check]
      interval: 30s
      start_period: 30s

  postgres:
    # PostgreSQL opens only the volume of its own major version. A site whose .env names none was created on 17.
    image: postgres:${POSTGRES_VERSION:-17}
    restart: unless-stopped
    environment:
      # The image's default data directory differs between versions.
      PGDATA: /database
      POSTGRES_USER: grader
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in .env}
    # Its default log quotes the statement and row behind an error, which may hold a student's text.
    command: [postgres, -c, log_min_error_statement=panic, -c, log_error_verbosity=terse]
    volumes: [database:/database]
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, grader]
      interval: 5s

  # It only wakes the workers, so it keeps nothing.
  redis:
    image: redis:8
    restart: unless-stopped
    command: [redis-server, --save, ""]
    healthcheck:
      test: [CMD, redis-cli, ping]
      interval: 5s

volumes:
  database:
  models:
