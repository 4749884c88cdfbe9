# A worker for Beam's DOCKER environment, and a launcher. Untested. From the root of the clone:
#   docker build --file cluster/Dockerfile --tag walkbeam .
FROM golang:1.27 AS build
WORKDIR /source
COPY . .
RUN CGO_ENABLED=0 go build -o /walkbeam ./cmd/walkbeam

FROM gcr.io/distroless/static-debian12:nonroot
COPY --from=build /walkbeam /usr/local/bin/walkbeam
ENTRYPOINT ["/usr/local/bin/walkbeam"]
