# From the root of a checkout: docker build -f deploy/Dockerfile -t wheelhouse .
FROM node:24-bookworm AS build
WORKDIR /source
COPY . .
RUN npm run build && npm pack --ignore-scripts --pack-destination /tmp
RUN npm install --global --prefix /opt/wheelhouse /tmp/wheelhouse-*.tgz

FROM node:24-bookworm-slim
RUN apt-get update \
 && apt-get install -y --no-install-recommends bubblewrap ca-certificates curl git openssh-client procps \
      iproute2 slirp4netns tini \
 && rm -rf /var/lib/apt/lists/* \
 && install -d -o node -g node -m 700 /data \
 && install -d -o node -g node /workspace
COPY --from=build /opt/wheelhouse /opt/wheelhouse
ENV PATH=/opt/wheelhouse/bin:$PATH SHELL=/bin/bash LANG=C.UTF-8
USER node
WORKDIR /workspace
VOLUME /data
EXPOSE 4280
HEALTHCHECK CMD ["curl", "--fail", "--silent", "http://127.0.0.1:4280/health"]
# tini reaps what agents and shells leave behind.
ENTRYPOINT ["tini", "--", "wheelhouse"]
CMD ["/workspace", "--host", "0.0.0.0", "--data-dir", "/data", "--no-open"]
