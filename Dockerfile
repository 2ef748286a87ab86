FROM golang:1.26-alpine AS build
WORKDIR /src

# Modules first, so that a change of code does not download them again.
COPY go.mod go.sum ./
RUN go mod download

COPY . .
ARG VERSION=dev
RUN CGO_ENABLED=0 go build -trimpath -ldflags "-s -w -X main.version=${VERSION}" -o /out/leaderboard ./cmd/leaderboard

# Alpine and not scratch, because scripts/container.sh needs a shell.
FROM alpine:3.22
RUN adduser -D -H -u 10001 leaderboard && mkdir /data && chown leaderboard /data
COPY --from=build /out/leaderboard /usr/local/bin/leaderboard
# This comes first on PATH, so the entrypoint and `docker exec` both go through it.
COPY scripts/container.sh /usr/local/sbin/leaderboard
RUN chmod 755 /usr/local/sbin/leaderboard

USER 10001
# On this address the service refuses to start until it is given LEADERBOARD_API_KEY.
ENV LEADERBOARD_ADDR=0.0.0.0:8080 LEADERBOARD_DATA_DIR=/data
# `consume` serves no API, so it answers the health check here.
ENV LEADERBOARD_HEALTH_ADDR=127.0.0.1:8079
VOLUME /data
EXPOSE 8080

HEALTHCHECK --interval=5s --timeout=3s --start-period=30s \
    CMD ["leaderboard", "health"]
ENTRYPOINT ["leaderboard"]
CMD ["serve"]
