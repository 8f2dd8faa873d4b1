//! Reads a safetensors file one tensor at a time, so that the whole is never in memory.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use half::{bf16, f16};
use safetensors::Dtype;
use safetensors::tensor::Metadata;

use crate::error::{Error, Result};
use crate::matrix::Matrix;

const LONGEST_HEADER: u64 = 100 << 20;

pub struct TensorFile {
    path: PathBuf,
    file: File,
    header: Metadata,
    data_start: u64,
}

impl TensorFile {
    pub fn open(path: &Path) -> Result<Self> {
        let mut file = crate::files::open(path)?;
        let foreign = |cause: &dyn std::fmt::Display| {
            Error::in_file(
                path,
                format!(
                    "is not a whole safetensors file ({cause}); write it with safetensors' save_file"
                ),
            )
        };
        let (mut length, mut json) = ([0; 8], Vec::new());
        file.read_exact(&mut length)
            .map_err(|cause| foreign(&cause))?;
        let length = u64::from_le_bytes(length);
        if length > LONGEST_HEADER {
            return Err(foreign(&"it does not start with the length of a header"));
        }
        (&mut file)
            .take(length)
            .read_to_end(&mut json)
            .map_err(|cause| foreign(&cause))?;
        let header: Metadata = serde_json::from_slice(&json).map_err(|cause| foreign(&cause))?;
        let data_start = 8 + length;
        let size = file.metadata().map_err(|cause| foreign(&cause))?.len();
        if size.checked_sub(data_start) != Some(header.data_len() as u64) {
            return Err(foreign(&"its size is not what its header says"));
        }
        Ok(Self {
            path: path.into(),
            file,
            header,
            data_start,
        })
    }

    pub fn names(&self) -> Vec<String> {
        self.header.offset_keys()
    }

    pub fn has(&self, name: &str) -> bool {
        self.header.info(name).is_some()
    }

    pub fn fault(&self, cause: impl std::fmt::Display) -> Error {
        Error::in_file(&self.path, cause)
    }

    /// Its rows and columns. A tensor of one axis is one row.
    pub fn sides(&self, name: &str) -> Result<(usize, usize)> {
        match self.header.info(name).map(|info| info.shape.as_slice()) {
            Some(&[columns]) => Ok((1, columns)),
            Some(&[rows, columns] | &[1, rows, columns]) => Ok((rows, columns)),
            Some(shape) => Err(self.fault(format!(
                "the tensor '{name}' has the shape {shape:?}, and should have two axes"
            ))),
            None => Err(self.fault(format!("has no tensor '{name}'"))),
        }
    }

    pub fn matrix(&mut self, name: &str) -> Result<Matrix> {
        let (rows, columns) = self.sides(name)?;
        let info = self.header.info(name).expect("it has sides").clone();
        let (start, end) = info.data_offsets;
        let mut bytes = vec![0; end - start];
        let found = self
            .file
            .seek(SeekFrom::Start(self.data_start + start as u64));
        found
            .and_then(|_| self.file.read_exact(&mut bytes))
            .map_err(|cause| self.fault(cause))?;
        let cells = match info.dtype {
            Dtype::F32 => floats(&bytes, f32::from_le_bytes),
            Dtype::F64 => floats(&bytes, |element| f64::from_le_bytes(element) as f32),
            Dtype::F16 => floats(&bytes, |element| f16::from_le_bytes(element).to_f32()),
            Dtype::BF16 => floats(&bytes, |element| bf16::from_le_bytes(element).to_f32()),
            other => {
                return Err(self.fault(format!(
                    "the tensor '{name}' holds {other}; save it as floats"
                )));
            }
        };
        // Larger values would overflow a sum of squares.
        if let Some(at) = cells
            .iter()
            .position(|cell| cell.is_nan() || cell.abs() > 1e12)
        {
            let (row, cell) = (at / columns + 1, cells[at]);
            return Err(self.fault(format!(
                "row {row} of the tensor '{name}' holds {cell:e}, which no vector should"
            )));
        }
        Ok(Matrix::of(rows, columns, cells))
    }
}

fn floats<const BYTES: usize>(bytes: &[u8], float: impl Fn([u8; BYTES]) -> f32) -> Vec<f32> {
    bytes
        .as_chunks()
        .0
        .iter()
        .map(|&element| float(element))
        .collect()
}
