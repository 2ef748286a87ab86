# Deploys the function with a URL, a queue for scores and a schedule. See docs/lambda.md.
AWSTemplateFormatVersion: "2010-09-09"
Transform: AWS::Serverless-2016-10-31

Parameters:
  MySQL: {Type: String, NoEcho: true, Description: "user:password@tcp(host:3306)/database"}
  Redis: {Type: String, NoEcho: true, Default: "", Description: "redis://host:6379, or empty for no cache"}
  ApiKey: {Type: String, NoEcho: true}
  Subnets: {Type: "List<AWS::EC2::Subnet::Id>", Description: Those from which MySQL and Redis can be reached.}
  SecurityGroups: {Type: "List<AWS::EC2::SecurityGroup::Id>"}
  ReservedExecutions: {Type: Number, Default: 0, MinValue: 0, Description: "The most sandboxes at once, each with up to 4 connections to MySQL. 0 reserves none, as a new account must."}

Conditions:
  Reserves: !Not [!Equals [!Ref ReservedExecutions, "0"]]

Resources:
  Leaderboard:
    Type: AWS::Serverless::Function
    Properties:
      CodeUri: ../../dist/leaderboard_lambda_arm64.zip
      Handler: bootstrap
      Runtime: provided.al2023
      Architectures: [arm64]
      MemorySize: 512
      Timeout: 60
      ReservedConcurrentExecutions: !If [Reserves, !Ref ReservedExecutions, !Ref AWS::NoValue]
      # Unlike an HTTP API, a function URL leaves the ids in a path as they were sent. The service checks its own keys.
      FunctionUrlConfig: {AuthType: NONE}
      Layers: [!Ref Certificates]
      VpcConfig: {SubnetIds: !Ref Subnets, SecurityGroupIds: !Ref SecurityGroups}
      Environment:
        Variables:
          LEADERBOARD_MYSQL: !Ref MySQL
          LEADERBOARD_REDIS: !Ref Redis
          LEADERBOARD_API_KEY: !Ref ApiKey
          LEADERBOARD_LOG_FORMAT: json
          SSL_CERT_DIR: /opt # The layer's files are trusted beside the system's bundle.
      Events:
        Jobs:
          Type: Schedule
          Properties: {Schedule: rate(1 minute)}
        Scores:
          Type: SQS
          Properties:
            Queue: !GetAtt Scores.Arn
            BatchSize: 1000
            MaximumBatchingWindowInSeconds: 1
            FunctionResponseTypes: [ReportBatchItemFailures]
            ScalingConfig: {MaximumConcurrency: 5}

  Certificates:
    Type: AWS::Serverless::LayerVersion
    Properties:
      ContentUri: certificates

  Scores:
    Type: AWS::SQS::Queue
    Properties:
      VisibilityTimeout: 360
      RedrivePolicy: {deadLetterTargetArn: !GetAtt RefusedScores.Arn, maxReceiveCount: 10}

  RefusedScores:
    Type: AWS::SQS::Queue
    Properties: {MessageRetentionPeriod: 1209600}

Outputs:
  URL: {Value: !GetAtt LeaderboardUrl.FunctionUrl}
  Queue: {Value: !Ref Scores}
