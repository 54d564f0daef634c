apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: artifactstores.flow.volcano.sh
  # Deleting a CRD deletes all its objects, so no tool may do that when it prunes or uninstalls.
  annotations:
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    helm.sh/resource-policy: keep
    kustomize.toolkit.fluxcd.io/prune: disabled
spec:
  group: flow.volcano.sh
  scope: Namespaced
  names:
    kind: ArtifactStore
    listKind: ArtifactStoreList
    plural: artifactstores
    singular: artifactstore
  versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - {name: Claim, type: string, jsonPath: .spec.claimName}
        - {name: Bucket, type: string, jsonPath: .spec.bucket.url}
        - {name: Ready, type: string, jsonPath: '.status.conditions[?(@.type=="Ready")].status'}
        - {name: Age, type: date, jsonPath: .metadata.creationTimestamp}
      schema:
        openAPIV3Schema:
          description: >-
            An ArtifactStore says where the flows of its namespace keep their artifacts. A flow uses the one that its
            artifactStore names, or else the one named default.
          type: object
          required: [spec]
          properties:
            apiVersion: {type: string}
            kind: {type: string}
            metadata: {type: object}
            spec:
              description: A claim or a bucket. The store writes and deletes only under <namespace>/<its UID>/ there.
              type: object
              x-kubernetes-validations:
                - rule: has(self.claimName) != has(self.bucket)
                  message: exactly one of claimName and bucket must be set
                - rule: has(self.claimName) == has(oldSelf.claimName)
                  message: a store cannot move between a claim and a bucket; make another store
              properties:
                claimName:
                  description: A PersistentVolumeClaim that exists. Immutable.
                  type: string
                  maxLength: 253
                  pattern: &name '^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$'
                  x-kubernetes-validations:
                    - {rule: self == oldSelf, message: field is immutable}
                bucket:
                  description: A bucket that rclone can reach.
                  type: object
                  required: [url]
                  properties:
                    url:
                      description: >-
                        The bucket and a path in it, as s3://models/jobflow. In place of s3, gs or the name of another
                        backend of rclone may stand. Immutable.
                      type: string
                      maxLength: 512
                      x-kubernetes-validations:
                        - rule: >-
                            self.matches('^[a-z][a-z0-9]*://[A-Za-z0-9][-A-Za-z0-9._]*(/[-A-Za-z0-9_=][-A-Za-z0-9._=]*)*/?$')
                            && !self.startsWith('pvc:') && !self.startsWith('http')
                          message: must be like s3://BUCKET/PATH; the server's address goes in endpoint, and keys in a Secret
                        - {rule: self == oldSelf, message: field is immutable}
                    endpoint:
                      description: The address of an S3 server other than Amazon's, such as http://seaweedfs:8333.
                      type: string
                      maxLength: 512
                      pattern: '^https?://[^@\s]+$'
                    secretName:
                      description: >-
                        A Secret whose entries become rclone's variables, such as AWS_ACCESS_KEY_ID and
                        AWS_SECRET_ACCESS_KEY. Without it, the pod's own identity is used.
                      type: string
                      maxLength: 253
                      pattern: *name
                keepFor:
                  description: A folder is deleted once no flow and no stored result has referred to it for this long.
                  type: string
                  default: 168h
                  maxLength: 32
                  pattern: '^(0|(([0-9]+(\.[0-9]*)?|\.[0-9]+)(ns|us|µs|ms|s|m|h))+)$'
                  x-kubernetes-validations:
                    - {rule: "duration(self) <= duration('876000h')", message: must be at most 876000h}
            status:
              description: Whether the store can be used, and which folders it has.
              type: object
              properties:
                observedGeneration:
                  description: The generation of the spec that this status describes.
                  type: integer
                  format: int64
                conditions:
                  description: Ready, which says what is wrong with the claim or with the clean-up.
                  type: array
                  x-kubernetes-list-type: atomic
                  items:
                    type: object
                    required: [type, status, reason, lastTransitionTime]
                    properties:
                      type: {type: string}
                      status: {type: string, enum: ["True", "False", Unknown]}
                      reason: {type: string}
                      message: {type: string}
                      observedGeneration: {type: integer, format: int64}
                      lastTransitionTime: {type: string, format: date-time}
                folders:
                  description: Folders that the clean-up follows, each with the time since which nothing has referred to it.
                  type: object
                  x-kubernetes-map-type: atomic
                  additionalProperties: {type: string}
