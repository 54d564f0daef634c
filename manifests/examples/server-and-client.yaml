# Starts a server, starts a client once the server answers, and stops the server when the client has succeeded.
apiVersion: flow.volcano.sh/v1alpha1
kind: JobTemplate
metadata:
  name: web-server
spec:
  tasks:
    - name: server
      replicas: 1
      template:
        metadata:
          labels: {app: load-test-server}
        spec:
          restartPolicy: Never
          terminationGracePeriodSeconds: 2
          containers:
            - name: main
              image: busybox:1.37
              command: [sh, -c, 'mkdir /www; echo hello > /www/index.html; exec httpd -f -p $POD_IP:8000 -h /www']
              env:
                - name: POD_IP
                  valueFrom: {fieldRef: {fieldPath: status.podIP}}
              ports:
                - containerPort: 8000
---
apiVersion: flow.volcano.sh/v1alpha1
kind: JobTemplate
metadata:
  name: web-client
spec:
  tasks:
    - name: client
      replicas: 1
      template:
        spec:
          restartPolicy: Never
          containers:
            - name: main
              image: busybox:1.37
              command: [sh, -c, 'for i in 1 2 3; do wget -qO- http://load-test-server:8000/ || exit; done']
---
apiVersion: v1
kind: Service
metadata:
  name: load-test-server
spec:
  selector: {app: load-test-server}
  ports:
    - port: 8000
---
apiVersion: flow.volcano.sh/v1alpha1
kind: JobFlow
metadata:
  name: load-test
spec:
  # The server never ends by itself: success cancels it, and so does a failure of the client.
  successPolicy:
    targets: [client]
  failurePolicy:
    action: Cancel
  flows:
    - name: server
      template: web-server
    - name: client
      template: web-client
      dependsOn:
        targets: [server]
        probe:
          httpGetList:
            - {taskName: server, port: 8000, path: /}
