# docker build -t insula .
# docker run -p 8080:8080 -p 127.0.0.1:8081:8081 -e INSULA_ADMIN_TOKEN -v insula:/var/lib/insula insula

FROM debian:12-slim AS build
WORKDIR /src
COPY dev ./
RUN ./dev setup
COPY . ./
RUN ./dev build && cmake --install build --prefix /opt/insula --strip

FROM debian:12-slim
RUN apt-get update \
 && apt-get install --yes --no-install-recommends \
      openjdk-17-jre-headless libboost-json1.81.0 libboost-url1.81.0 libyaml-cpp0.7 libprometheus-cpp-core1.0 \
      libssl3 libspdlog1.10 libfmt9 libpugixml1v5 libzip4 libffi8 zlib1g \
 && rm -rf /var/lib/apt/lists/* \
 && useradd --system --uid 10001 --create-home --home-dir /var/lib/insula insula \
 && printf 'listen: 0.0.0.0:8080\nadmin: {listen: "0.0.0.0:8081"}\n' > /etc/insula.yaml
COPY --from=build /opt/insula /opt/insula
ENV PATH=/opt/insula/bin:$PATH
USER 10001
WORKDIR /var/lib/insula
VOLUME /var/lib/insula
EXPOSE 8080 8081
ENTRYPOINT ["insula"]
CMD ["serve", "--config", "/etc/insula.yaml"]
