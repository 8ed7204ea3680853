# The image has assay, and your project at /project. The claim must allow ReadWriteMany, and start empty.
#
#   kubectl apply -f kubernetes.yaml -l step=shards
#   kubectl wait --for=condition=complete --timeout=30m job/assay-shards
#   kubectl apply -f kubernetes.yaml -l step=verdict
apiVersion: batch/v1
kind: Job
metadata:
  name: assay-shards
  labels: {step: shards}
spec:
  completionMode: Indexed
  completions: 4
  parallelism: 4
  template:
    spec:
      restartPolicy: Never
      containers:
        - name: assay
          image: YOUR-IMAGE
          workingDir: /project
          # Indexes count from 0. A pod has done its work once there is a bundle; the merge gives the verdict.
          command:
            - sh
            - -c
            - |
              shard=$(expr "$JOB_COMPLETION_INDEX" + 1)
              assay run --shard "$shard/4" --bundle "/bundles/shard-$shard.zip"
              test -s "/bundles/shard-$shard.zip"
          volumeMounts: [{name: bundles, mountPath: /bundles}]
      volumes: [{name: bundles, persistentVolumeClaim: {claimName: assay-bundles}}]
---
apiVersion: batch/v1
kind: Job
metadata:
  name: assay-verdict
  labels: {step: verdict}
spec:
  backoffLimit: 0
  template:
    spec:
      restartPolicy: Never
      containers:
        - name: assay
          image: YOUR-IMAGE
          workingDir: /project
          command:
            - sh
            - -c
            - |
              assay merge /bundles/shard-*.zip --junit /bundles/junit.xml --html /bundles/report.html
          volumeMounts: [{name: bundles, mountPath: /bundles}]
      volumes: [{name: bundles, persistentVolumeClaim: {claimName: assay-bundles}}]
