# docker buildx build --platform linux/amd64,linux/arm64 --build-arg VERSION=0.2.0 -t REGISTRY/plumbline:0.2.0 --push .
FROM --platform=$BUILDPLATFORM golang:1.26.8 AS build
WORKDIR /src
COPY go.mod go.sum ./
COPY cmd cmd
COPY internal internal
COPY pkg pkg
ARG TARGETARCH
ARG VERSION=dev
RUN --mount=type=cache,target=/go/pkg/mod --mount=type=cache,target=/root/.cache/go-build \
    CGO_ENABLED=0 GOOS=linux GOARCH=$TARGETARCH go build -trimpath -o /out/ \
    -ldflags "-s -w -X github.com/plumbline-k8s/plumbline/internal/version.linked=$VERSION" ./cmd/...

FROM scratch
ARG VERSION=dev
LABEL org.opencontainers.image.title=plumbline \
      org.opencontainers.image.licenses=Apache-2.0 \
      org.opencontainers.image.version=$VERSION
COPY --from=build /out/ /
USER 65532:65532
ENTRYPOINT ["/webhook"]
