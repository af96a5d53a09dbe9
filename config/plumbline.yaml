# Written by "make generate" from charts/plumbline. Do not edit.
---
# Source: plumbline/templates/deployment.yaml
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: plumbline
  namespace: "plumbline"
  labels:
    app.kubernetes.io/name: plumbline
    app.kubernetes.io/instance: "plumbline"
    app.kubernetes.io/version: "0.2.0"
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      app.kubernetes.io/name: plumbline
      app.kubernetes.io/instance: "plumbline"
      app.kubernetes.io/component: webhook

---
# Source: plumbline/templates/rbac.yaml
apiVersion: v1
kind: ServiceAccount
metadata:
  name: plumbline
  namespace: "plumbline"
  labels:
    app.kubernetes.io/name: plumbline
    app.kubernetes.io/instance: "plumbline"
    app.kubernetes.io/version: "0.2.0"
---
# Source: plumbline/templates/certificates.yaml
apiVersion: v1
kind: Secret
metadata:
  name: plumbline-ca
  namespace: "plumbline"
  labels:
    app.kubernetes.io/name: plumbline
    app.kubernetes.io/instance: "plumbline"
    app.kubernetes.io/version: "0.2.0"
    app.kubernetes.io/component: ca
type: Opaque

---
# Source: plumbline/templates/deployment.yaml
apiVersion: v1
kind: ConfigMap
metadata:
  name: plumbline
  namespace: "plumbline"
  labels:
    app.kubernetes.io/name: plumbline
    app.kubernetes.io/instance: "plumbline"
    app.kubernetes.io/version: "0.2.0"
data:
  config.yaml: |
    karpenterUsers:
    - system:serviceaccount:kube-system:karpenter
---
# Source: plumbline/templates/rbac.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: plumbline
  labels:
    app.kubernetes.io/name: plumbline
    app.kubernetes.io/instance: "plumbline"
    app.kubernetes.io/version: "0.2.0"
rules:
  - {apiGroups: [apiextensions.k8s.io], resources: [customresourcedefinitions], verbs: [get, list, watch]}
  - {apiGroups: [karpenter.sh], resources: [nodepools, nodeoverlays], verbs: [get, list, watch]}
  - {apiGroups: [karpenter.sh], resources: [nodeclaims], verbs: [list, watch]}
  - {apiGroups: ["karpenter.k8s.aws"], resources: ["ec2nodeclasses"], verbs: [get, list, watch]}
  - {apiGroups: ["karpenter.azure.com"], resources: ["aksnodeclasses"], verbs: [get, list, watch]}
  - {apiGroups: ["eks.amazonaws.com"], resources: ["nodeclasses"], verbs: [get, list, watch]}
  - {apiGroups: [""], resources: [pods, nodes, persistentvolumeclaims, persistentvolumes], verbs: [list, watch]}
  - {apiGroups: [apps], resources: [daemonsets], verbs: [list, watch]}
  - {apiGroups: [policy], resources: [poddisruptionbudgets], verbs: [list, watch]}
  - {apiGroups: [storage.k8s.io], resources: [storageclasses], verbs: [list, watch]}
  - {apiGroups: [storage.k8s.io], resources: [volumeattachments], verbs: [list]}
  - {apiGroups: [apps], resources: [deployments], verbs: [list]}
  - {apiGroups: [""], resources: [events], verbs: [create, patch]}
  - apiGroups: [admissionregistration.k8s.io]
    resources: [mutatingwebhookconfigurations, validatingwebhookconfigurations]
    resourceNames: [plumbline]
    verbs: [get, list, watch, patch]
---
# Source: plumbline/templates/rbac.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: plumbline
  labels:
    app.kubernetes.io/name: plumbline
    app.kubernetes.io/instance: "plumbline"
    app.kubernetes.io/version: "0.2.0"
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: plumbline
subjects:
  - kind: ServiceAccount
    name: plumbline
    namespace: "plumbline"
---
# Source: plumbline/templates/rbac.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: plumbline
  namespace: "plumbline"
  labels:
    app.kubernetes.io/name: plumbline
    app.kubernetes.io/instance: "plumbline"
    app.kubernetes.io/version: "0.2.0"
rules:
  - {apiGroups: [coordination.k8s.io], resources: [leases], resourceNames: [plumbline], verbs: [get, update]}
  # The server makes its Lease, since Argo CD syncs none. A create cannot be limited by name.
  - {apiGroups: [coordination.k8s.io], resources: [leases], verbs: [create]}
  - {apiGroups: [""], resources: [secrets], resourceNames: [plumbline-ca], verbs: [get, list, watch, update]}
---
# Source: plumbline/templates/rbac.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: plumbline
  namespace: "plumbline"
  labels:
    app.kubernetes.io/name: plumbline
    app.kubernetes.io/instance: "plumbline"
    app.kubernetes.io/version: "0.2.0"
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: plumbline
subjects:
  - kind: ServiceAccount
    name: plumbline
    namespace: "plumbline"

---
# Source: plumbline/templates/deployment.yaml
apiVersion: v1
kind: Service
metadata:
  name: plumbline
  namespace: "plumbline"
  labels:
    app.kubernetes.io/name: plumbline
    app.kubernetes.io/instance: "plumbline"
    app.kubernetes.io/version: "0.2.0"
spec:
  selector:
    app.kubernetes.io/name: plumbline
    app.kubernetes.io/instance: "plumbline"
    app.kubernetes.io/component: webhook
  ports:
    - {name: webhook, port: 443, targetPort: webhook, protocol: TCP}
    - {name: metrics, port: 8080, targetPort: metrics, protocol: TCP}
---
# Source: plumbline/templates/deployment.yaml
apiVersion: apps/v1
kind: Deployment
metadata:
  name: plumbline
  namespace: "plumbline"
  labels:
    app.kubernetes.io/name: plumbline
    app.kubernetes.io/instance: "plumbline"
    app.kubernetes.io/version: "0.2.0"
spec:
  replicas: 2
  strategy:
    type: RollingUpdate
    # On the host's network a new pod may need the old one's ports.
    rollingUpdate: {maxSurge: 1, maxUnavailable: 0}
  selector:
    matchLabels:
      app.kubernetes.io/name: plumbline
      app.kubernetes.io/instance: "plumbline"
      app.kubernetes.io/component: webhook
  template:
    metadata:
      labels:
        app.kubernetes.io/component: webhook
        app.kubernetes.io/instance: plumbline
        app.kubernetes.io/name: plumbline
      annotations:
        checksum/config: a0ab7088de1710d545c70806ff1e5cca5e702309aba505903cf5759b41cc9c86
    spec:
      serviceAccountName: plumbline
      priorityClassName: "system-cluster-critical"
      affinity:
        nodeAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            nodeSelectorTerms:
              - matchExpressions:
                  - {key: karpenter.sh/nodepool, operator: DoesNotExist}
      topologySpreadConstraints:
        - topologyKey: topology.kubernetes.io/zone
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              app.kubernetes.io/name: plumbline
              app.kubernetes.io/instance: "plumbline"
              app.kubernetes.io/component: webhook
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              app.kubernetes.io/name: plumbline
              app.kubernetes.io/instance: "plumbline"
              app.kubernetes.io/component: webhook
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        runAsGroup: 65532
        seccompProfile: {type: RuntimeDefault}
      nodeSelector: {"kubernetes.io/os":"linux"}
      tolerations: [{"key":"CriticalAddonsOnly","operator":"Exists"}]
      volumes:
        - name: config
          configMap:
            name: plumbline
      containers:
        - name: webhook
          args:
            - --config=/etc/plumbline/config/config.yaml
            - --name=plumbline
            - --namespace=$(POD_NAMESPACE)
            - --karpenter-namespace=kube-system
            - --ca-secret=plumbline-ca
            - "--webhook-bind-address=:9443"
            - "--health-probe-bind-address=:8081"
            - "--metrics-bind-address=:8080"
            - --leader-elect
            - --audit-interval=10m
            - --shutdown-delay=5s
            - --log-level=info
          env:
            - name: POD_IP
              valueFrom:
                fieldRef: {apiVersion: v1, fieldPath: status.podIP}
            # Not written into the argument, which Kustomize would leave as it is when it moves the pods.
            - name: POD_NAMESPACE
              valueFrom:
                fieldRef: {apiVersion: v1, fieldPath: metadata.namespace}
            - {name: GOMEMLIMIT, value: "241591910"}
          ports:
            - {name: health, containerPort: 8081, protocol: TCP}
            - {name: metrics, containerPort: 8080, protocol: TCP}
            - {name: webhook, containerPort: 9443, protocol: TCP}
          readinessProbe:
            httpGet: {path: /readyz, port: health}
            periodSeconds: 5
            timeoutSeconds: 3
          livenessProbe:
            httpGet: {path: /healthz, port: health}
            periodSeconds: 20
            timeoutSeconds: 5
          image: "plumbline:0.2.0"
          imagePullPolicy: IfNotPresent
          resources: {"limits":{"memory":"256Mi"},"requests":{"cpu":"50m","memory":"64Mi"}}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: config, mountPath: /etc/plumbline/config, readOnly: true}
---
# Source: plumbline/templates/webhooks.yaml
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
metadata:
  name: plumbline
  labels:
    app.kubernetes.io/name: plumbline
    app.kubernetes.io/instance: "plumbline"
    app.kubernetes.io/version: "0.2.0"
webhooks:
  - name: pools.mutate.plumbline
    admissionReviewVersions: [v1]
    sideEffects: NoneOnDryRun
    matchPolicy: Equivalent
    timeoutSeconds: 5
    clientConfig:
      service:
        name: plumbline
        namespace: "plumbline"
        port: 443
        path: /mutate
    failurePolicy: Ignore
    rules:
      - {apiGroups: [karpenter.sh], apiVersions: [v1], resources: [nodepools], operations: [CREATE, UPDATE], scope: Cluster}
      - {apiGroups: [karpenter.sh], apiVersions: [v1alpha1], resources: [nodeoverlays], operations: [CREATE, UPDATE], scope: Cluster}
    # These keep Karpenter's writes and the removal of finalizers working under Fail, even with no replica alive.
    matchConditions:
      - name: not-karpenter
        expression: "!(request.userInfo.username in [\"system:serviceaccount:kube-system:karpenter\"])"
      - name: not-deleting
        expression: "oldObject == null || !has(oldObject.metadata.deletionTimestamp)"
      - name: changes-spec-or-our-annotations
        expression: >-
          oldObject == null || !has(object.spec) || !has(oldObject.spec) || object.spec != oldObject.spec ||
          ['plumbline/ignore', 'plumbline/strip'].exists(key,
          (has(object.metadata.annotations) && key in object.metadata.annotations ? object.metadata.annotations[key] : '') !=
          (has(oldObject.metadata.annotations) && key in oldObject.metadata.annotations ? oldObject.metadata.annotations[key] : ''))
  - name: claims.mutate.plumbline
    admissionReviewVersions: [v1]
    sideEffects: NoneOnDryRun
    matchPolicy: Equivalent
    timeoutSeconds: 5
    clientConfig:
      service:
        name: plumbline
        namespace: "plumbline"
        port: 443
        path: /mutate
    failurePolicy: Ignore
    rules:
      - {apiGroups: [karpenter.sh], apiVersions: [v1], resources: [nodeclaims], operations: [CREATE], scope: Cluster}
---
# Source: plumbline/templates/webhooks.yaml
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata:
  name: plumbline
  labels:
    app.kubernetes.io/name: plumbline
    app.kubernetes.io/instance: "plumbline"
    app.kubernetes.io/version: "0.2.0"
webhooks:
  - name: pools.validate.plumbline
    admissionReviewVersions: [v1]
    sideEffects: NoneOnDryRun
    matchPolicy: Equivalent
    timeoutSeconds: 5
    clientConfig:
      service:
        name: plumbline
        namespace: "plumbline"
        port: 443
        path: /validate
    failurePolicy: Ignore
    rules:
      - {apiGroups: [karpenter.sh], apiVersions: [v1], resources: [nodepools], operations: [CREATE, UPDATE], scope: Cluster}
      - {apiGroups: [karpenter.sh], apiVersions: [v1alpha1], resources: [nodeoverlays], operations: [CREATE, UPDATE], scope: Cluster}
    # These keep Karpenter's writes and the removal of finalizers working under Fail, even with no replica alive.
    matchConditions:
      - name: not-karpenter
        expression: "!(request.userInfo.username in [\"system:serviceaccount:kube-system:karpenter\"])"
      - name: not-deleting
        expression: "oldObject == null || !has(oldObject.metadata.deletionTimestamp)"
      - name: changes-spec-or-our-annotations
        expression: >-
          oldObject == null || !has(object.spec) || !has(oldObject.spec) || object.spec != oldObject.spec ||
          ['plumbline/ignore', 'plumbline/strip'].exists(key,
          (has(object.metadata.annotations) && key in object.metadata.annotations ? object.metadata.annotations[key] : '') !=
          (has(oldObject.metadata.annotations) && key in oldObject.metadata.annotations ? oldObject.metadata.annotations[key] : ''))
  - name: claims.validate.plumbline
    admissionReviewVersions: [v1]
    sideEffects: NoneOnDryRun
    matchPolicy: Equivalent
    timeoutSeconds: 5
    clientConfig:
      service:
        name: plumbline
        namespace: "plumbline"
        port: 443
        path: /validate
    failurePolicy: Ignore
    rules:
      - {apiGroups: [karpenter.sh], apiVersions: [v1], resources: [nodeclaims], operations: [CREATE], scope: Cluster}
  - name: classes.validate.plumbline
    admissionReviewVersions: [v1]
    sideEffects: NoneOnDryRun
    matchPolicy: Equivalent
    timeoutSeconds: 5
    clientConfig:
      service:
        name: plumbline
        namespace: "plumbline"
        port: 443
        path: /validate
    failurePolicy: Ignore
    rules:
      - {apiGroups: ["karpenter.k8s.aws"], apiVersions: ["*"], resources: ["ec2nodeclasses"], operations: [CREATE, UPDATE], scope: Cluster}
      - {apiGroups: ["karpenter.azure.com"], apiVersions: ["*"], resources: ["aksnodeclasses"], operations: [CREATE, UPDATE], scope: Cluster}
      - {apiGroups: ["eks.amazonaws.com"], apiVersions: ["*"], resources: ["nodeclasses"], operations: [CREATE, UPDATE], scope: Cluster}
    matchConditions:
      - name: not-karpenter
        expression: "!(request.userInfo.username in [\"system:serviceaccount:kube-system:karpenter\"])"
      - name: not-deleting
        expression: "oldObject == null || !has(oldObject.metadata.deletionTimestamp)"
      - name: changes-spec-or-our-annotations
        expression: >-
          oldObject == null || !has(object.spec) || !has(oldObject.spec) || object.spec != oldObject.spec ||
          ['plumbline/ignore', 'plumbline/strip'].exists(key,
          (has(object.metadata.annotations) && key in object.metadata.annotations ? object.metadata.annotations[key] : '') !=
          (has(oldObject.metadata.annotations) && key in oldObject.metadata.annotations ? oldObject.metadata.annotations[key] : ''))
  - name: scale.validate.plumbline
    admissionReviewVersions: [v1]
    sideEffects: NoneOnDryRun
    matchPolicy: Equivalent
    timeoutSeconds: 5
    clientConfig:
      service:
        name: plumbline
        namespace: "plumbline"
        port: 443
        path: /validate
    failurePolicy: Ignore
    rules:
      - {apiGroups: [karpenter.sh], apiVersions: [v1], resources: [nodepools/scale], operations: [UPDATE], scope: Cluster}
    matchConditions:
      - name: not-karpenter
        expression: "!(request.userInfo.username in [\"system:serviceaccount:kube-system:karpenter\"])"
      - name: not-deleting
        expression: "oldObject == null || !has(oldObject.metadata.deletionTimestamp)"
  - name: deletions.validate.plumbline
    admissionReviewVersions: [v1]
    sideEffects: NoneOnDryRun
    matchPolicy: Equivalent
    timeoutSeconds: 5
    clientConfig:
      service:
        name: plumbline
        namespace: "plumbline"
        port: 443
        path: /validate
    failurePolicy: Ignore
    rules:
      - {apiGroups: [karpenter.sh], apiVersions: [v1], resources: [nodepools], operations: [DELETE], scope: Cluster}
      - {apiGroups: [karpenter.sh], apiVersions: [v1alpha1], resources: [nodeoverlays], operations: [DELETE], scope: Cluster}
      - {apiGroups: ["karpenter.k8s.aws"], apiVersions: ["*"], resources: ["ec2nodeclasses"], operations: [DELETE], scope: Cluster}
      - {apiGroups: ["karpenter.azure.com"], apiVersions: ["*"], resources: ["aksnodeclasses"], operations: [DELETE], scope: Cluster}
      - {apiGroups: ["eks.amazonaws.com"], apiVersions: ["*"], resources: ["nodeclasses"], operations: [DELETE], scope: Cluster}
    matchConditions:
      - name: not-karpenter
        expression: "!(request.userInfo.username in [\"system:serviceaccount:kube-system:karpenter\"])"
      - name: not-deleting
        expression: "oldObject == null || !has(oldObject.metadata.deletionTimestamp)"
