# Every setting, at its default. Copy this file, keep what you change, and run: insula serve --config FILE
# Sizes take k, m or g (powers of 1024); times take ms, s, m or h. Paths are relative to this file.

listen: 127.0.0.1:8080        # the apps; 0.0.0.0:8080 for every interface
# tls: {certificate: chain.pem, key: key.pem, client_authorities: clients.pem, client_certificates: optional}

admin:
  listen: 127.0.0.1:8081      # the admin API and /metrics
  # tls: {certificate: chain.pem, key: key.pem}
  public_metrics: true        # false: /metrics needs the token too

# data_dir: ./data            # bundles and the admin token; by default under the working folder
# shared_lib: ./lib           # jars that all apps share; likewise
# watch_dir: ./webapps        # WARs that are dropped here are deployed

vm:
  # heap: 1g                  # for all apps together; by default 1/4 of the machine, or 1/2 of the cgroup
  # gc: g1                    # or serial, parallel, cms
  options: []                 # further VM flags, such as -Xss2m or -Dname=value

http:
  max_head_size: 16k          # the request line and the header fields
  max_headers: 100
  max_connections: 20000      # on each port
  # max_connections_per_client: 200
  head_time: 20s              # for a whole head to arrive
  idle_time: 60s              # between requests on one connection
  stall_time: 60s             # without progress in reading a body or writing a response
  trusted_proxies: []         # whose X-Forwarded-* fields count, such as 10.0.0.0/8
  # access_log: access.log
  gzip:
    enabled: false
    min_size: 1k
    types: [text/html, text/plain, text/css, text/csv, text/xml, text/javascript, application/javascript,
            application/json, application/xml, image/svg+xml]

bundles:
  max_size: 512m
  max_expanded_size: 2g
  max_entries: 100000         # files and folders
  history: 3                  # earlier versions of each app that are kept for rollback

app_defaults:                 # the same keys as an entry under apps
  delegation: child-first     # or parent-first
  parent_first_packages: []   # taken from shared_lib even if the app brings them
  jndi: {}                    # entries of java:comp/env: values and pooled DataSources
  properties: {}              # the app's own system properties
  parameters: {}              # context parameters, which win over the bundle's
  servlet_parameters: {}      # likewise the init parameters of servlets, by the servlet's name
  limits:                     # none by default
    # heap: 256m              # of live objects
    # metaspace: 128m
    # direct_memory: 64m      # by default the heap limit
    # threads: 200
    # open_files: 500         # by default a quarter of the process's
    # cpu: 0.5                # in cores
    # request_time: 30s
  start_time: 10m             # a version that takes longer to start is refused
  redeploy:
    strategy: overlap         # or restart: never two versions at once, and requests wait
    drain_time: 30s           # how long an outgoing version may finish its requests
  workers:
    max: 200                  # threads that serve the app's requests
    queue: 10000              # requests that may wait for one; further ones get 503
    idle_time: 30s            # after which an idle worker leaves
  default_encoding: utf-8     # or none, which means ISO-8859-1, as on Tomcat 9
  redirects: relative         # or absolute: sendRedirect adds the scheme and the host
  # servlet_failure: refuse   # or tolerate: serve the rest when a load-on-startup servlet fails, as Tomcat does
  forms:
    max_size: 2m              # of a URL-encoded form, or of the text fields of a multipart one
    max_parameters: 10000
    max_parts: 1000
  sessions:
    max: 100000
    # redis: {address: 127.0.0.1:6379, user: default, password: secret, database: 0}
  users:                      # for login; "openssl passwd -6" makes a hash
    # ann: {password_hash: $6$..., roles: [staff]}

apps:
  # shop:
  #   parent_first_packages: [org.slf4j]
  #   redeploy: {drain_time: 2m}
  #   jndi:
  #     jdbc/shop: {url: "jdbc:postgresql://localhost/shop", username: shop, password: "${SHOP_PASSWORD}"}
