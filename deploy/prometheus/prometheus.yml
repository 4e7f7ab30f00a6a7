# Scrapes one server on this machine. See docs/operations.md.
global:
  scrape_interval: 15s
  evaluation_interval: 15s

rule_files:
  - alerts.yml

scrape_configs:
  - job_name: tileward
    static_configs:
      - targets: ["127.0.0.1:7402"]
