global:
  scrape_interval: 15s
  evaluation_interval: 15s

rule_files: [alerts.yml]

scrape_configs:
  - job_name: insula
    static_configs:
      - targets: ["127.0.0.1:8081"]
    # With admin.tls:
    #   scheme: https
    # With admin.public_metrics set to false:
    #   authorization: {credentials_file: /etc/prometheus/insula-token}
