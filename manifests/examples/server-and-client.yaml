# Starts a server, starts a client once the server answers, and stops the server when the client has succeeded.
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
  params: {image: "busybox:1.37", requests: 3}
  # The server never ends by itself: success cancels it, and so does a failure of the client.
  successPolicy: {targets: [client]}
  failurePolicy: {action: Cancel}
  flows:
    - name: server
      labels: {app: load-test-server}
      pod: {terminationGracePeriodSeconds: 2}
      container:
        image: $(params.image)
        command: [sh, -c, 'mkdir /www; echo hello > /www/index.html; exec httpd -f -p $POD_IP:8000 -h /www']
        env:
          - name: POD_IP
            valueFrom: {fieldRef: {fieldPath: status.podIP}}
        ports:
          - containerPort: 8000
    - name: client
      dependsOn:
        targets: [server]
        probe:
          httpGetList:
            - {port: 8000, path: /}
      container:
        image: $(params.image)
        command: [sh, -c, 'for i in `seq "$REQUESTS"`; do wget -qO- http://load-test-server:8000/ || exit; done']
      env: {REQUESTS: $(params.requests)}
