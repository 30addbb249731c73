# Put SECRET_KEY, SEARCHYARD_ENCRYPTION_KEYS, POSTGRES_PASSWORD and providers' keys in .env.
services:
  searchyard:
    build: .
    env_file: .env
    environment:
      DATABASE_URL: postgres://searchyard:${POSTGRES_PASSWORD:?set it in .env}@postgres/searchyard
      REDIS_URL: redis://redis
    ports: ["127.0.0.1:8000:8000"]
    volumes: [data:/data]
    stop_grace_period: 130s  # A search in flight may take two minutes.
    restart: unless-stopped
    depends_on:
      postgres: { condition: service_healthy }
      redis: { condition: service_started }

  postgres:
    image: postgres:15
    environment:
      POSTGRES_USER: searchyard
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in .env}
    volumes: [postgres:/var/lib/postgresql/data]
    restart: unless-stopped
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, searchyard]
      interval: 2s
      retries: 30

  redis:
    image: redis:7
    command: [redis-server, --save, ""]  # It holds nothing that must be kept.
    restart: unless-stopped

volumes:
  data:
  postgres:
