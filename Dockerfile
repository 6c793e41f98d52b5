# docker build -t insula .
# docker run -p 8080:8080 -p 127.0.0.1:8081:8081 -e INSULA_ADMIN_TOKEN -v insula:/var/lib/insula insula

FROM debian:12-slim AS build
WORKDIR /src
COPY dev ./
RUN ./dev setup
COPY . ./
RUN ./dev deb

FROM debian:12-slim
COPY --from=build /src/build/insula.deb /tmp/
RUN useradd --uid 10001 --user-group --home-dir /var/lib/insula --no-create-home insula \
 && apt-get update \
 && apt-get install --yes --no-install-recommends /tmp/insula.deb \
 && rm -rf /var/lib/apt/lists/* /tmp/insula.deb \
 && sed -i 's/listen: 127.0.0.1/listen: 0.0.0.0/' /etc/insula/insula.yaml
USER 10001
WORKDIR /var/lib/insula
VOLUME /var/lib/insula
EXPOSE 8080 8081
ENTRYPOINT ["insula"]
CMD ["serve", "--config", "/etc/insula/insula.yaml"]
