halogen_python_test(ToolReports reports_test.py)
halogen_python_test(ToolOutputs outputs_test.py)
halogen_python_test(ToolHardFiles hard_files_test.py TIMEOUT 300)
halogen_python_test(ToolSteer steer_test.py)
