FROM debian:bookworm-slim AS build
WORKDIR /src
COPY test/install-packages.sh test/
RUN test/install-packages.sh build && apt-get install --yes --no-install-recommends ca-certificates tzdata
COPY . .
RUN cmake --preset release -DJOBFLOW_TESTS=OFF -DJOBFLOW_UI=OFF \
    && cmake --build --preset release --target operator jobflow-helper \
    && .ci/assemble-image-root.sh build/bin/operator /image

FROM scratch
LABEL org.opencontainers.image.title="jobflow-operator" \
      org.opencontainers.image.description="A JobFlow operator that re-plans when the spec changes" \
      org.opencontainers.image.licenses="Apache-2.0"
COPY --from=build /image /
USER 65532:65532
ENTRYPOINT ["/usr/local/bin/operator"]
