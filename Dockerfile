FROM node:26-bookworm-slim AS node

FROM python:3.15-slim-bookworm AS build
COPY --from=node /usr/local/bin /opt/node/bin
COPY --from=node /usr/local/lib/node_modules /opt/node/lib/node_modules
ENV PATH=$PATH:/opt/node/bin
# Node needs libatomic.
RUN apt-get update && apt-get install -y --no-install-recommends libatomic1
WORKDIR /source
COPY . .
RUN python -m venv /opt/wingtrace && /opt/wingtrace/bin/pip install --no-cache-dir --constraint constraints.txt ".[learn]"

FROM python:3.15-slim-bookworm
# rasterio's wheel needs libexpat.
RUN apt-get update && apt-get install -y --no-install-recommends libexpat1 && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 10001 --user-group --create-home wingtrace \
    && install -d -o wingtrace -g wingtrace -m 700 /data
COPY --from=build /opt/wingtrace /opt/wingtrace
ENV PATH=/opt/wingtrace/bin:$PATH WINGTRACE_DATA_DIR=/data
USER wingtrace
EXPOSE 8000
CMD ["wingtrace", "serve", "--host", "0.0.0.0"]
