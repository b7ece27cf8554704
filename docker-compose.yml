# Put the three variables that this file asks for in `.env`, then: docker compose up -d --scale worker=2
name: limner

x-limner: &limner
  build: .
  init: true
  restart: unless-stopped
  environment:
    LIMNER_URL: ${LIMNER_URL:?the address that people will use, such as https://limner.example.org}
    LIMNER_SECRET_KEY: ${LIMNER_SECRET_KEY:?make one with openssl rand -hex 32}
    DATABASE_URL: postgres://limner@database/limner
    PGPASSWORD: ${POSTGRES_PASSWORD:?make one with openssl rand -hex 32}
    REDIS_URL: redis://redis:6379/0
  volumes:
    - data:/data
  depends_on:
    database: { condition: service_healthy }
    redis: { condition: service_healthy }

services:
  web:
    <<: *limner
    command: [limner, serve, --host, 0.0.0.0, --port, "8000"]
    ports:
      - 127.0.0.1:8000:8000 # for the HTTPS proxy on this machine
    healthcheck:
      test: [CMD, python, -c, "import urllib.request; urllib.request.urlopen('http://127.0.0.1:8000/health/', timeout=5)"]
      start_period: 60s

  worker:
    <<: *limner
    command: [limner, worker]
    healthcheck:
      test: [CMD, limner, worker, --check]
      interval: 60s
      start_period: 60s

  database:
    image: postgres:17
    restart: unless-stopped
    # By default it logs a failed statement and its row, which can hold names.
    command: [postgres, -c, log_min_error_statement=panic, -c, log_error_verbosity=terse]
    environment:
      POSTGRES_USER: limner
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?make one with openssl rand -hex 32}
    volumes:
      - database:/var/lib/postgresql/data
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, limner]
      interval: 5s

  redis:
    image: redis:7
    restart: unless-stopped
    user: redis
    # It holds only wake-up calls, so there is nothing to keep.
    command: [redis-server, --save, ""]
    healthcheck:
      test: [CMD, redis-cli, ping]
      interval: 5s

volumes:
  data:
  database:
