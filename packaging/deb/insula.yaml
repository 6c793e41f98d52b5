# /usr/share/insula/insula.yaml shows every setting. "systemctl reload insula" applies limits and certificates.

listen: 127.0.0.1:8080          # 0.0.0.0:8080 for every interface
admin:
  listen: 127.0.0.1:8081

data_dir: /var/lib/insula
shared_lib: /srv/insula/lib
watch_dir: /srv/insula/webapps
