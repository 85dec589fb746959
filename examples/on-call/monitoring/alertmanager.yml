route: {receiver: greenroom, group_by: [service], group_wait: 3s, group_interval: 2s}
receivers:
  - name: greenroom
    webhook_configs:
      - url: http://127.0.0.1:8080/alerts
        send_resolved: true
        http_config: {authorization: {credentials: a-token-for-the-drill}}
