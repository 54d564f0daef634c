nameReference:
  - group: flow.volcano.sh
    kind: JobTemplate
    fieldSpecs:
      - {group: flow.volcano.sh, kind: JobFlow, path: spec/flows/template}
      - {group: flow.volcano.sh, kind: CronJobFlow, path: spec/flowTemplate/spec/flows/template}
  - kind: PersistentVolumeClaim
    fieldSpecs:
      - {group: flow.volcano.sh, kind: JobFlow, path: spec/workspace/claimName}
      - {group: flow.volcano.sh, kind: CronJobFlow, path: spec/flowTemplate/spec/workspace/claimName}
