# From the root of a checkout: docker build -f deploy/Dockerfile -t wheelhouse .
# On Kubernetes the workspaces' pods run this image too, or one built FROM it that adds compilers and tools.
FROM node:24-bookworm AS build
WORKDIR /source
COPY . .
RUN npm run build && npm pack --ignore-scripts --pack-destination /tmp
RUN npm install --global --prefix /opt/wheelhouse /tmp/wheelhouse-*.tgz

FROM node:24-bookworm-slim
RUN apt-get update \
 && apt-get install -y --no-install-recommends bubblewrap ca-certificates curl git openssh-client procps \
      iproute2 less python3 slirp4netns tini unzip \
 && rm -rf /var/lib/apt/lists/* \
 && install -d -o node -g node -m 700 /data \
 && install -d -o node -g node /workspace
COPY --from=build /opt/wheelhouse /opt/wheelhouse
ENV PATH=/opt/wheelhouse/bin:$PATH HOME=/home/node SHELL=/bin/bash LANG=C.UTF-8
# The account node, by number, since Kubernetes cannot tell from a name that it is not root.
USER 1000:1000
WORKDIR /workspace
EXPOSE 4280
HEALTHCHECK CMD ["curl", "--fail", "--silent", "http://127.0.0.1:4280/health"]
# tini reaps what agents and shells leave behind.
ENTRYPOINT ["tini", "--", "wheelhouse"]
CMD ["/workspace", "--host", "0.0.0.0", "--data-dir", "/data", "--no-open"]
