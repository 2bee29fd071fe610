# From the repository's root:
#   docker build -f docker/Dockerfile -t kgbuilder .
#   docker build -f docker/Dockerfile -t kgbuilder:cuda --build-arg DEVICE=cuda .
ARG DEVICE=cpu

# PyTorch's usual wheels bring the CUDA libraries, and NVIDIA's container toolkit brings the driver.
FROM python:3.11-slim-trixie AS cuda

FROM python:3.11-slim-trixie AS cpu
ENV UV_TORCH_BACKEND=cpu

FROM ${DEVICE}
ARG EXTRAS=serve
ENV UV_COMPILE_BYTECODE=1 UV_LINK_MODE=copy
RUN pip install --no-cache-dir "uv==0.14.*"

# The dependencies have a layer of their own, so that a change to the code rebuilds in seconds.
RUN --mount=type=cache,target=/root/.cache/uv --mount=source=pyproject.toml,target=/src/pyproject.toml \
    uv pip install --system --requirements /src/pyproject.toml --extra "$EXTRAS"
RUN --mount=type=cache,target=/root/.cache/uv --mount=target=/src \
    uv pip install --system --no-deps --reinstall /src
COPY --chmod=755 docker/ray-node docker/serve-with-ray /usr/local/bin/

# A new volume takes the owner of the folder that it is mounted on.
RUN useradd --uid 1000 --create-home kgbuilder && install -d -o kgbuilder -g kgbuilder /data /cache
USER 1000:1000
WORKDIR /data
VOLUME /data /cache
ENV KGBUILDER_GRAPH=/data/kg XDG_CACHE_HOME=/cache

EXPOSE 8000
HEALTHCHECK --interval=15s --start-period=60s CMD ["python", "-c", \
    "import http.client as h; c = h.HTTPConnection('127.0.0.1', 8000); c.request('GET', '/api/health'); exit(c.getresponse().status != 200)"]
CMD ["kgbuilder", "serve", "--host", "0.0.0.0"]
