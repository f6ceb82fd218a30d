# One session of an agent as one pod, with stile as its entry point. See docs/fleet.md.
apiVersion: batch/v1
kind: Job
metadata:
  generateName: session-
spec:
  backoffLimit: 0
  ttlSecondsAfterFinished: 3600
  template:
    spec:
      restartPolicy: Never
      automountServiceAccountToken: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 1000
        runAsGroup: 1000
        fsGroup: 1000
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: session
          image: your-agent-image  # built from contrib/Containerfile
          workingDir: /project
          command: [stile, run, --ask, never, --audit, writes, --timeout, "1800", --report, /records/report.json, --]
          args: [make, test]
          env:
            - {name: HOME, value: /home/agent}
            - {name: XDG_STATE_HOME, value: /records}
            - name: POD
              valueFrom: {fieldRef: {fieldPath: metadata.name}}
          securityContext:
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: home, mountPath: /home/agent}
            - {name: records, mountPath: /records, subPathExpr: $(POD)}
      volumes:
        - name: home
          emptyDir: {}
        - name: records
          persistentVolumeClaim: {claimName: stile-records}
