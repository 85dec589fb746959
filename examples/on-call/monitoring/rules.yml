# Each rule looks back ten seconds, so that one missed scrape resolves no alert.
groups:
  - name: shop
    rules:
      - alert: CheckoutErrors
        expr: >-
          sum by (service) (rate(shop_errors_total{page="checkout"}[10s]))
          / sum by (service) (rate(shop_requests_total{page="checkout"}[10s])) > 0.5
          unless on (service) min_over_time(shop_database_up[10s]) == 0
        labels: {severity: critical}
        annotations:
          summary: Checkouts are failing
          value: "{{ $value | humanizePercentage }} fail"
          runbook_url: http://127.0.0.1:8900/runbooks/errors
      - alert: PageErrors
        expr: >-
          sum by (service, page, region) (rate(shop_errors_total{page!="checkout"}[10s]))
          / sum by (service, page, region) (rate(shop_requests_total[10s])) > 0.5
        labels: {severity: warning}
        annotations:
          summary: "The {{ $labels.page }} page is failing in {{ $labels.region }}"
          value: "{{ $value | humanizePercentage }} fail"
          runbook_url: http://127.0.0.1:8900/runbooks/errors
      - alert: DiskAlmostFull
        expr: max by (service) (last_over_time(shop_disk_used_ratio[10s])) > 0.9
        labels: {severity: warning}
        annotations:
          summary: The disk is almost full
          value: "{{ $value | humanizePercentage }} used"
          runbook_url: http://127.0.0.1:8900/runbooks/disk
      - alert: DatabaseUnavailable
        expr: max by (service) (last_over_time(shop_database_up[10s])) == 0
        labels: {severity: critical}
        annotations:
          summary: The database does not answer
          value: "shop_database_up = {{ $value }}"
          runbook_url: http://127.0.0.1:8900/runbooks/database
