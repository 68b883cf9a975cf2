{{- define "pod" -}}
metadata:
  labels: {app: {{ .name }}}
  annotations: {upkeep.test/obeys-mode: ""}
spec:
  serviceAccountName: storage
  hostNetwork: true
  automountServiceAccountToken: false
  terminationGracePeriodSeconds: 2
  restartPolicy: {{ ternary "Never" "Always" (hasKey . "once") }}
  {{- with .Values.nodeSelector }}
  nodeSelector: {{ toJson . }}
  {{- end }}
  containers:
    - name: main
      image: {{ required "image is required" .Values.image }}
      command:
        - sh
        - -c
        - |
          trap 'exit 0' TERM
          echo "mode=$MODE"
          if [ "$MODE" = crash ]; then echo "fatal: cannot log in with $PASSWORD"; exit 3; fi
          {{ ternary "true" "sleep 86400 & wait" (hasKey . "once") }}
      {{- with get .Values.modes .name }}
      env: [{name: MODE, value: {{ . }}}]
      {{- end }}
      envFrom:
        - configMapRef: {name: settings}
        - secretRef: {name: password}
{{- end }}
