# Serve on http://127.0.0.1:8080:
#   docker compose up
#
# Show the API key, which is made on first start unless LEADERBOARD_API_KEY is set:
#   docker compose exec leaderboard cat /secrets/api-key
#
# Run any other command on the same MySQL and Redis:
#   docker compose exec leaderboard leaderboard verify
#
# Seed 100,000 users, then compare the sources or hold a mixed load:
#   LEADERBOARD_COMPARE=true docker compose run --rm k6
#   docker compose run --rm k6 run load.js

name: leaderboard

x-leaderboard: &leaderboard
  build: .
  environment:
    # The image reads these files for every command; see scripts/container.sh.
    LEADERBOARD_MYSQL_FILE: /secrets/mysql-dsn
    LEADERBOARD_API_KEY_FILE: /secrets/api-key
    LEADERBOARD_REDIS: redis://redis:6379
    # A variable with no value is passed on if you have set it.
    LEADERBOARD_API_KEY:
    LEADERBOARD_READ_KEY:
    LEADERBOARD_COMPARE: ${LEADERBOARD_COMPARE:-false}
    LEADERBOARD_DEMO: ${LEADERBOARD_DEMO:-false}
  volumes:
    - secrets:/secrets:ro
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

services:
  leaderboard:
    <<: *leaderboard
    command: [serve]
    ports:
      - ${PUBLISH:-127.0.0.1:8080}:8080
    depends_on:
      mysql: { condition: service_healthy }
      redis: { condition: service_healthy }
    # The health check is the image's own.
    stop_grace_period: 30s # time to answer every queued write
    restart: unless-stopped

  # Makes a password and a key once, so that none has to be written here.
  secrets:
    image: alpine:3.22
    command:
      - sh
      - -ec
      - |
        for name in mysql-password api-key; do
          [ -s /secrets/$$name ] || head -c 32 /dev/urandom | sha256sum | cut -c 1-48 > /secrets/$$name
        done
        echo "leaderboard:$$(cat /secrets/mysql-password)@tcp(mysql:3306)/leaderboard" > /secrets/mysql-dsn
    volumes:
      - secrets:/secrets
    network_mode: none

  mysql:
    image: mysql:8.4
    command:
      - --innodb-buffer-pool-size=${BUFFER_POOL:-1G}
      - --innodb-redo-log-capacity=${REDO_LOG:-1G}
      - --innodb-log-writer-threads=${LOG_THREADS:-OFF}
    environment:
      MYSQL_DATABASE: leaderboard
      MYSQL_USER: leaderboard
      MYSQL_PASSWORD_FILE: /secrets/mysql-password
      MYSQL_RANDOM_ROOT_PASSWORD: "yes"
      MYSQL_ROOT_HOST: localhost
    volumes:
      - mysql:/var/lib/mysql
      - secrets:/secrets:ro
    depends_on:
      secrets: { condition: service_completed_successfully }
    healthcheck:
      # Over TCP, because the temporary server of the first start has only a socket.
      test: [CMD, mysqladmin, ping, --host=127.0.0.1, --silent]
      interval: 5s
      timeout: 3s
      start_period: 2m
    stop_grace_period: 1m
    restart: unless-stopped

  # Only a cache: it saves nothing and may evict anything.
  redis:
    image: redis:8-alpine
    command: [redis-server, --save, "", --maxmemory, 256mb, --maxmemory-policy, allkeys-lru]
    healthcheck:
      test: [CMD, redis-cli, ping]
      interval: 5s
      timeout: 3s
    restart: unless-stopped

  seed:
    <<: *leaderboard
    profiles: [k6]
    command: [seed, --contest, "${CONTEST:-k6}", --users, "${USERS:-100000}"]
    depends_on:
      leaderboard: { condition: service_healthy }
    healthcheck:
      disable: true

  k6:
    image: grafana/k6:1.2.3
    profiles: [k6]
    working_dir: /k6
    entrypoint:
      - sh
      - -ec
      - |
        # During a rotation the server has several keys, and k6 needs one.
        keys="$${API_KEY:-$$(cat /secrets/api-key)}"
        API_KEY="$${keys##*,}" exec k6 "$$@"
      - k6
    command: [run, compare.js]
    environment:
      BASE_URL: http://leaderboard:8080
      CONTEST: ${CONTEST:-k6}
      USERS: ${USERS:-100000}
      API_KEY: ${LEADERBOARD_API_KEY:-}
      K6_NO_USAGE_REPORT: "true"
    volumes:
      - ./k6:/k6:ro
      - secrets:/secrets:ro
    depends_on:
      seed: { condition: service_completed_successfully }

volumes:
  mysql:
  secrets:
