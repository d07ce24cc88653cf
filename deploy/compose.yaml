# A team server for nginx on the same host to stand in front of:
#   BASE_URL=https://ide.example.com/tools/ide/ docker compose -f deploy/compose.yaml up --build
# For one person, delete --team, security_opt and devices.
services:
  wheelhouse:
    build:
      context: ..
      dockerfile: deploy/Dockerfile
    command:
      - /workspace
      - --team
      - --host=0.0.0.0
      - --data-dir=/data
      - --base-url=${BASE_URL:-http://localhost:4280/}
      - --no-open
    ports:
      - 127.0.0.1:4280:4280
    environment:
      # A proxy on the host reaches the container from the network's gateway.
      WHEELHOUSE_PROXIES: 172.30.42.1
    volumes:
      - data:/data
      - workspace:/workspace
    # bubblewrap makes user namespaces and mounts /proc, which Docker's defaults forbid.
    security_opt:
      - seccomp=unconfined
      - apparmor=unconfined
      - systempaths=unconfined
    devices:
      - /dev/net/tun
    stop_grace_period: 15s
    restart: unless-stopped

networks:
  default:
    ipam:
      config:
        - subnet: 172.30.42.0/24
          gateway: 172.30.42.1

volumes:
  data:
  workspace:
